//! Reading and writing amounts.

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₫', '₹', '₩', '₿'];

/// The amount in "$1,200.50", "−3%", "(40)", "45.000 ₫", "1.2 GB" or "12 kg".
pub(crate) fn quantity(text: &str) -> Option<f64> {
    let text = text.trim();
    if let Ok(plain) = text.parse::<f64>() {
        return plain.is_finite().then_some(plain);
    }
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let text = bracketed.unwrap_or(text);
    let (prefix, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit() || c == '.')?);
    let (digits, unit) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').unwrap_or(rest.len()));
    let unit = unit.trim_start();
    let is_prefix = |c| CURRENCIES.contains(&c) || "+-−~ ".contains(c);
    if !prefix.chars().all(is_prefix)
        || unit.chars().count() > 7
        || unit.contains(|c: char| c.is_ascii_digit() || c == ' ')
    {
        return None;
    }
    let sign = if bracketed.is_some() || prefix.contains(['-', '−']) { -1.0 } else { 1.0 };
    let scale = match unit {
        "k" | "K" | "kB" | "KB" | "nghìn" => 1e3,
        "M" | "MB" | "million" | "triệu" => 1e6,
        "B" if prefix.contains(CURRENCIES) => 1e9,
        "bn" | "GB" | "billion" | "tỷ" => 1e9,
        "TB" => 1e12,
        _ => 1.0,
    };
    let is_dong = matches!(unit, "₫" | "đ" | "VND" | "đồng") || prefix.contains('₫');
    let groups_with = |mark| {
        digits.split(mark).skip(1).all(|group: &str| group.split(['.', ',']).next().is_some_and(|run| run.len() == 3))
    };
    let dots_group = is_dong || digits.matches('.').count() > 1;
    let plain = match (digits.rfind('.'), digits.rfind(',')) {
        (Some(dot), Some(comma)) if dot < comma => digits.replace('.', "").replace(',', "."),
        (Some(_), None) if dots_group && groups_with('.') => digits.replace('.', ""),
        _ if groups_with(',') => digits.replace(',', ""),
        _ => digits.replace(',', "."),
    };
    plain.parse::<f64>().ok().map(|amount| sign * amount * scale).filter(|amount| amount.is_finite())
}

/// With thousands apart and at most `decimals` places: "1,204.5".
pub(crate) fn rounded(number: f64, decimals: usize) -> String {
    if number.abs() >= 1e15 || (number != 0.0 && number.abs() < 1e-6) {
        return format!("{number:.2e}").replace(".00e", "e");
    }
    let digits = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut written = String::from(if number < 0.0 { "-" } else { "" });
    for (at, digit) in whole.chars().enumerate() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            written.push(',');
        }
        written.push(digit);
    }
    format!("{written}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Two decimals, or three significant digits if that is more.
pub(crate) fn figure(number: f64) -> String {
    rounded(number, (2.0 - number.abs().log10().floor()).clamp(2.0, 9.0) as usize)
}

/// "$12", "12%", "12 kg".
pub(crate) fn with_unit(figure: &str, unit: Option<&str>) -> String {
    match unit.map(str::trim).unwrap_or_default() {
        "" => figure.to_owned(),
        unit if unit != "₫" && unit.chars().all(|c| CURRENCIES.contains(&c)) => match figure.strip_prefix('-') {
            Some(size) => format!("-{unit}{size}"),
            None => format!("{unit}{figure}"),
        },
        unit if unit.starts_with(['%', '°']) => format!("{figure}{unit}"),
        unit => format!("{figure} {unit}"),
    }
}

/// The least of 1, 2, 5, 10, 20... that is no smaller.
pub(crate) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// The least and the greatest, or zeros.
pub(crate) fn extent(numbers: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let ends = numbers.into_iter().map(|number| (number, number));
    ends.reduce(|(low, high), (number, _)| (low.min(number), high.max(number))).unwrap_or_default()
}
