//! Sentences that a view takes with no model, and those that it leaves alone.

use clark_widgets::samples;
use serde_json::json;

use crate::{Shown, now};

/// Each line is a sentence and, after `=>`, the reply. With no reply the view must leave the sentence alone.
fn check(mut shown: Shown, script: &str) {
    for line in script.lines().map(str::trim) {
        let (sentence, reply) =
            line.split_once(" => ").map_or((line, None), |(sentence, reply)| (sentence, Some(reply)));
        assert_eq!(shown.hear(sentence).as_deref(), reply, "{sentence}");
    }
}

#[test]
fn a_table_is_sorted_filtered_and_paged() {
    check(
        Shown::sample("table"),
        "Sort by price. => Sorted by price, lowest first.
        Clark, could you sort it by price, highest first, please? => Sorted by price, highest first.
        Sort, by, the prices, from low to high => Sorted by price, lowest first.
        order the table by stock descending => Sorted by in stock, highest first.
        Reverse the order. => Sorted by in stock, lowest first.
        sort alphabetically by the tea column => Sorted by tea, A to Z.
        sort by colour
        sort by price and then email it to Sam
        don't sort by price
        Previous page. => The pages go from 1 to 2.
        Next page. => Page 2 of 2.
        go back a page => Page 1 of 2.
        Go to page two. => Page 2 of 2.
        go to the first page => Page 1 of 2.
        Page 2 => Page 2 of 2.
        go to page 3 => The pages go from 1 to 2.
        clear the filter
        Filter by oolong. => 2 rows with oolong.
        Select the second row. => Selected Spiral Stair.
        select row one => Selected Second Lantern.
        pick the last one => Selected Spiral Stair.
        select the 3rd row
        filter by price under five dollars
        Clear the filter. => Showing all 14 rows.
        select low tide => Selected Low Tide.
        clear the selection => Nothing is selected.",
    );
}

#[test]
fn vietnamese_is_answered_in_vietnamese() {
    let rows: Vec<_> = (0..25).map(|at| json!([if at == 3 { "Phở bò" } else { "Bún" }, at])).collect();
    check(
        Shown::new("table", json!({"columns": ["Món", "Giá"], "rows": rows})),
        "Sắp xếp theo giá. => Đã sắp xếp theo giá, tăng dần.
        sắp xếp theo giá từ cao đến thấp nhé => Đã sắp xếp theo giá, giảm dần.
        Trang sau. => Trang 2 trên 3.
        đến trang ba => Trang 3 trên 3.
        quay lại trang trước => Trang 2 trên 3.
        chọn dòng thứ hai => Đã chọn Bún.
        lọc theo phở => Có 1 dòng khớp với phở.
        bỏ lọc => Đã bỏ lọc.
        trang điểm",
    );
    check(
        Shown::new("checklist", json!({"items": ["Sữa", "Trứng", "Bánh mì"]})),
        "Đánh dấu sữa. => Đã đánh dấu Sữa.
        bỏ đánh dấu sữa => Đã bỏ đánh dấu Sữa.
        đánh dấu trứng và bánh mì đã xong => Đã đánh dấu Trứng và Bánh mì.
        đánh dấu sửa
        đừng đánh dấu sữa",
    );
}

#[test]
fn items_are_ticked_only_when_it_is_plain_which() {
    check(
        Shown::new(
            "checklist",
            json!({"items": ["Milk", "Eggs", "Bread", "Salt and pepper", "Red wine", "White wine", "Time"]}),
        ),
        "Tick off milk. => Ticked off Milk.
        Take off milk.
        Untick milk. => Unticked Milk.
        Take off milk. => Ticked off Milk.
        Check off eggs and bread. => Ticked off Eggs and Bread.
        uncheck the egg, the bread, and milk => Unticked Eggs, Bread and Milk.
        cross salt and pepper and red wine off the list => Ticked off Salt and pepper and Red wine.
        mark the bread as done => Ticked off Bread.
        mark bread as not done => Unticked Bread.
        tick off the second one => Ticked off Eggs.
        tick off wine
        tick off milk and cheese
        tick off milk and
        tick off everything except milk
        take bread off the list
        check the time
        tick off everything => Ticked off Milk, Eggs, Bread and 4 more. That's everything.",
    );
}

#[test]
fn boards_calendars_and_trees_take_their_own_phrases() {
    check(
        Shown::new("board", json!({"columns": {"Todo": ["Go to the bank", "Paint"], "In progress": [], "Done": []}})),
        "move that to done
        Move go to the bank to done. => Moved Go to the bank to Done.
        move the bank back to to do => Moved Go to the bank to Todo.
        select paint => Selected Paint.
        move that to in progress => Moved Paint to In progress.
        move that to Friday
        chuyển paint sang done => Đã chuyển Paint sang Done.",
    );
    check(
        Shown::sample("calendar"),
        "select the choir => Selected Shanty choir.
        move that to Friday
        Next month. => June 2031 has no events.
        tháng trước => Tháng 5 năm 2031 có 5 sự kiện.
        what is on next month",
    );
    check(
        Shown::sample("tree"),
        "Collapse SRC. => Collapsed src.\nexpand the src folder => Expanded src.\nexpand on that",
    );
}

#[test]
fn ordinary_requests_are_left_alone() {
    let requests = "show me the weather\ncheck the time\nwhat time is it\nnext\nnext song\ngo back\nstop\nopen settings
        pick a number\nchoose a film for tonight\nput the kettle on\norder a pizza\nmove my meeting to Friday\npick one
        cancel the scones timer\nmark my words\nsort it out\ntake off\npage the doctor\nhighlight the main points\n...";
    for view in samples(&now()) {
        check(Shown::of(view), requests);
    }
}
