use super::*;

#[test]
fn a_label_may_be_partial_or_misheard() {
    one(PROJECTS, &[
        (chose([0]), "redesign | the redesign of the website | web sight redesign | Website, redesign. | re design | read design"),
        (chose([1]), "I'd like the mobile one, please | mobile apps | mobil app | Let's go with the app. | can I have the app?
            | the app, because it is urgent | let's work on the mobile app first | Mobile app?"),
        (chose([2]), "back-end | the back and | backend website | um, I think the backend"),
        (unsure([0, 2]), "web site | the website one"),
        (unsure([0, 1]), "the redesign or the app | redesign and mobile"),
        (unsure([1]), "maybe the app | what about the app?"),
        (unsure([0, 1, 2]), "banana | um | | that one | the big purple one | I don't know | yes | Thank you. | hold on | any"),
    ]);
    one(
        "Tea | Green tea | Flour | Pears",
        &[
            (chose([0]), "tea | tee"),
            (chose([1]), "green | green tee | the green tea"),
            (chose([2]), "flower"),
            (chose([3]), "pear | pairs"),
        ],
    );
    one(
        "Install | Monday | Thursday | Turn off",
        &[(unsure([0, 1, 2, 3]), "uninstall | Sunday | Tuesday"), (Unrelated, "turn on")],
    );
    one(
        "C | C++ | C# | 🍕",
        &[(chose([0]), "see"), (chose([1]), "c plus plus"), (chose([2]), "C sharp"), (chose([3]), "🍕")],
    );
    one("Next Friday | Tomorrow", &[(unsure([0, 1]), "this Friday")]);
}

#[test]
fn an_option_may_be_named_by_its_place() {
    one(
        "Red | Green | Blue | Black | White",
        &[
            (chose([0]), "one | won | 1 | the first | the top one | number one | cái đầu tiên | số một | thứ nhất"),
            (
                chose([1]),
                "Too. | to | option two | number to | #2 | 2nd | second from the top | two please | số 2 | number two, green",
            ),
            (chose([2]), "the middle one | the one in the middle | third option | cái ở giữa | third from the bottom"),
            (chose([3]), "for | second to last | the next to last one | the last but one | cái thứ tư | áp chót"),
            (chose([4]), "last | the bottom one | the final option | cuối cùng | phương án năm"),
            (unsure([0, 1]), "the first two | one or two | number two, red"),
            (
                unsure([0, 1, 2, 3, 4]),
                "six | number zero | the ninth one | the other one | the latter | one second | two of them | 1.5",
            ),
        ],
    );
    one(
        "Train | Plane",
        &[(chose([0]), "the former"), (chose([1]), "the latter | plain"), (unsure([0, 1]), "the other one | both")],
    );
    one(GROCERIES, &[(unsure([1, 2]), "the middle one")]);
}

#[test]
fn a_number_in_a_label_beats_a_place_unless_either_may_be_meant() {
    one(
        "10 minutes | 30 minutes | 2 hours",
        &[
            (chose([0]), "ten | one | ten minute | mười phút"),
            (chose([1]), "number two | the second one | half an hour | thirty"),
            (chose([2]), "two | 2 | to hours | three | number three"),
            (unsure([0, 1]), "minutes"),
            (unsure([0, 1, 2]), "three hours | an hour | one hour | the one hour | thirteen | twenty minutes"),
        ],
    );
    one(
        "3:00 PM | 4:30pm | 5pm",
        &[(chose([0]), "three | 3 p.m. | three o'clock"), (chose([1]), "four thirty"), (chose([2]), "five pm")],
    );
    one("3 | 1 | 2", &[(chose([0]), "three | the first one | number one"), (chose([1]), "one | option two")]);
    one(
        "2 people | 4 people | 6 people",
        &[(unsure([0, 1, 2]), "three"), (chose([1]), "for people"), (chose([2]), "number three")],
    );
    one("$5 | $10", &[(chose([1]), "ten dollars | ten")]);
    one("Tennis | Golf | Formula 1", &[(unsure([0, 2]), "one"), (chose([2]), "formula one")]);
    one("Tomorrow | Tonight | 2 hours | 2 days", &[(unsure([1, 2, 3]), "two")]);
    one(
        "Economy | Business | First class",
        &[
            (chose([0]), "the first one"),
            (chose([1]), "the second"),
            (chose([2]), "first class | first | the first class one"),
            (unsure([0, 2]), "the first"),
            (unsure([0, 1, 2]), "second class"),
        ],
    );
    one(
        "Thứ hai | Thứ tư | Thứ sáu",
        &[
            (chose([0]), "thứ hai | thứ 2"),
            (chose([1]), "số hai"),
            (chose([2]), "thu sau"),
            (unsure([0, 1]), "cái thứ hai"),
            (unsure([0, 1, 2]), "thứ ba"),
        ],
    );
}

#[test]
fn a_negation_alone_never_chooses() {
    one(
        "Keep | Delete | Archive",
        &[
            (
                unsure([0, 2]),
                "not delete | I don't want to delete it | anything but delete | not the second one | never delete it | no don't delete it",
            ),
            (unsure([2]), "neither keep nor delete | don't keep or delete it"),
            (
                chose([2]),
                "don't delete archive it | archive instead of delete | not delete but archive | No, archive it. | archive, not keep",
            ),
            (
                unsure([0, 1, 2]),
                "don't delete the archive | don't not delete | delete? no | keep no delete | none of them",
            ),
        ],
    );
    one(
        "Train | Plane",
        &[
            (unsure([1]), "not the train"),
            (chose([1]), "not the train, the other one | anything but the train | train, no wait, the other one"),
        ],
    );
}

#[test]
fn the_last_correction_stands() {
    one(PROJECTS, &[
        (chose([2]), "mobile, no wait, backend | the app, actually the backend | one, I mean three | the first one no the last one
            | cái đầu, à không, cái cuối | redesign, sorry, backend | the backend, actually | redesign, no, the other website"),
        (unsure([0, 1, 2]), "the app, no wait | the app, no"),
    ]);
}

#[test]
fn labels_may_hold_negations_and_steering_words() {
    one(
        "Save | Don't save | Cancel",
        &[
            (chose([0]), "save | save it | yes, save"),
            (chose([1]), "don't save | do not save it | don't | I don't want to save | no, don't save"),
            (chose([2]), "the third one"),
            (Cancel, "cancel"),
        ],
    );
    one(
        "No sugar | Honey",
        &[(chose([0]), "no sugar | without sugar | No, sugar."), (unsure([0, 1]), "sugar | with sugar")],
    );
    one(
        "Yes | No | Later",
        &[
            (chose([0]), "yes | yeah | sure, go ahead | ừ"),
            (chose([1]), "no | nope | no thanks | yes, I mean no"),
            (chose([2]), "later"),
            (unsure([0, 1, 2]), "no idea | not sure"),
        ],
    );
    one("Yes, delete it | No, keep it", &[(chose([0]), "yes | delete it"), (chose([1]), "no | keep it | no keep it")]);
    one(
        "Stop the server | Keep both | Quiet | Try again",
        &[
            (chose([0]), "stop the server | the server"),
            (chose([1]), "both"),
            (chose([2]), "quiet, please"),
            (Stop, "stop | be quiet"),
            (Repeat, "say that again"),
        ],
    );
}

#[test]
fn a_clarifying_question_narrows_labels_but_not_numbers() {
    let options = labels("Red wine | Red apple | Green apple | Water");
    check(
        Asked::One { options: &options, among: &[1, 2] },
        &[
            (chose([0]), "the first one | wine"),
            (chose([1]), "red | the former | number two"),
            (chose([3]), "water | the last one"),
            (unsure([1, 2]), "apple | the other one | yes"),
            (unsure([2]), "not the red one"),
        ],
    );
    check(
        Asked::One { options: &options, among: &[2] },
        &[(chose([2]), "yes | đúng rồi"), (unsure([0, 1, 2, 3]), "no")],
    );
}

#[test]
fn several_options_may_be_listed() {
    many(GROCERIES, &[
        (chose([0, 2]), "one and three | 1, 3 | 1,3 | milk bread | the first and the third | bread, and milk too | both milk and bred
            | all but eggs and butter | milk and bread but not eggs | milk, no eggs, bread | số một và số ba | milk, oh wait, and bread
            | milk and eggs, no wait, milk and bread | milk, eggs and bread, actually no eggs"),
        (chose([0, 1, 2]), "one to three | 1-3 | first through third | the first three | all but the last one | tất cả trừ cái cuối
            | từ một đến ba | not butter, all the others"),
        (chose([2, 3]), "the last two | hai cái cuối | everything except the first two"),
        (chose([1, 2]), "to and three"),
        (chose([1]), "just egg | nothing but eggs | milk, no, eggs | milk and bread, actually only eggs"),
        (chose([0, 1, 2, 3]), "everything | all four | tất cả | all"),
        (chose([]), "none of them | nothing, thanks | I don't want any | không cái nào"),
        (unsure([0, 1, 2]), "not butter"),
        (unsure([0, 1, 2, 3]), "both | all three | milk or eggs | milk and cheese | one and five | not all of them | two eggs | we have eggs
            | milk and eggs, no wait, bread | none of the milk | all except | the first five"),
    ]);
    many(
        "Chocolate | Milk | Chocolate milk | Salt and pepper",
        &[
            (chose([0, 1]), "chocolate, milk | chocolate and milk"),
            (chose([2, 3]), "chocolate milk and salt and pepper"),
        ],
    );
    many(PROJECTS, &[(chose([0, 2]), "both websites"), (unsure([0, 1, 2]), "the website and the app")]);
    many("Tea | Cake", &[(chose([0, 1]), "both | cả hai"), (chose([]), "neither")]);
}

#[test]
fn vietnamese_labels_may_lack_tones_but_steering_words_may_not() {
    one(
        "Cà phê sữa | Trà đá | Bò | Bơ",
        &[
            (chose([0]), "cho tôi cà phê | ca phe sua | không phải trà đá, cà phê"),
            (chose([1]), "tra da | trà nhé"),
            (chose([3]), "bơ"),
            (unsure([2, 3]), "bo"),
            (unsure([0, 1, 2, 3]), "bó"),
        ],
    );
    one(
        "Xóa | Đừng xóa",
        &[
            (chose([0]), "xoá đi | xoa"),
            (chose([1]), "đừng xoá | không xóa"),
            (unsure([0, 1]), "dung xoa | dung"),
            (Stop, "dừng"),
        ],
    );
    check(Asked::YesOrNo, &[(Yes, "đúng"), (Stop, "dừng"), (No, "đừng"), (unsure([]), "dung | dùng | khong | co")]);
}
