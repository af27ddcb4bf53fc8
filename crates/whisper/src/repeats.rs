//! Finding where a text ends by saying the same thing again.

/// A run of `period` items that fills the last `length` items of a sequence, at least twice over.
#[derive(Debug, PartialEq, Eq)]
pub struct Repeat {
    pub period: usize,
    pub length: usize,
}

/// The longest repeating end of `items`, with its shortest period.
pub fn repeating_end<T: PartialEq>(items: &[T]) -> Option<Repeat> {
    let repeat = |period| {
        let matching = items.iter().rev().zip(items.iter().rev().skip(period)).take_while(|(a, b)| a == b).count();
        (matching >= period).then_some(Repeat { period, length: matching + period })
    };
    (1..=items.len() / 2).rev().filter_map(repeat).max_by_key(|repeat| repeat.length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_whole_loop_even_when_it_stops_midway() {
        assert_eq!(repeating_end(b"xyabcabcab"), Some(Repeat { period: 3, length: 8 }));
        assert_eq!(repeating_end(b"xaaaa"), Some(Repeat { period: 1, length: 4 }));
        assert_eq!(repeating_end(b"abbabb"), Some(Repeat { period: 3, length: 6 }));
    }

    #[test]
    fn counting_and_earlier_repeats_are_no_loop() {
        for items in ["", "1", "123456789", "212223", "ababc", "abcab"] {
            assert_eq!(repeating_end(items.as_bytes()), None, "{items}");
        }
    }
}
