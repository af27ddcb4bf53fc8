//! The names of units and currencies.

/// Written forms, then the singular. A `+` stands where the plural takes its "s".
#[rustfmt::skip]
const UNITS: &[(&str, &str)] = &[
    ("°C ℃", "degree+ Celsius"), ("°F ℉", "degree+ Fahrenheit"), ("°", "degree+"), ("%", "percent"), ("¢", "cent+"),
    ("km", "kilometer+"), ("m", "meter+"), ("cm", "centimeter+"), ("mm", "millimeter+"), ("nm", "nanometer+"),
    ("µm μm", "micrometer+"), ("mi", "mile+"), ("yd yds", "yard+"), ("ft", "foot"),
    ("kg kgs", "kilogram+"), ("g", "gram+"), ("mg", "milligram+"), ("mcg µg μg", "microgram+"), ("lb lbs", "pound+"),
    ("oz", "ounce+"), ("l L", "liter+"), ("ml mL", "milliliter+"), ("gal", "gallon+"), ("qt", "quart+"),
    ("tsp", "teaspoon+"), ("tbsp Tbsp", "tablespoon+"),
    ("h hr hrs", "hour+"), ("min mins", "minute+"), ("s sec secs", "second+"), ("ms", "millisecond+"),
    ("yr yrs", "year+"), ("mo", "month+"), ("wk wks", "week+"),
    ("mph", "mile+ per hour"), ("kph kmh", "kilometer+ per hour"), ("mpg", "mile+ per gallon"),
    ("bpm", "beat+ per minute"), ("fps", "frame+ per second"), ("rpm", "R-P-M"), ("psi", "P-S-I"),
    ("KB kB", "kilobyte+"), ("MB", "megabyte+"), ("GB", "gigabyte+"), ("TB", "terabyte+"), ("KiB", "kibibyte+"),
    ("MiB", "mebibyte+"), ("GiB", "gibibyte+"), ("kbps Kbps", "kilobit+ per second"),
    ("Mbps", "megabit+ per second"), ("Gbps", "gigabit+ per second"),
    ("Hz", "hertz"), ("kHz", "kilohertz"), ("MHz", "megahertz"), ("GHz", "gigahertz"), ("dB", "decibel+"),
    ("W", "watt+"), ("kW", "kilowatt+"), ("MW", "megawatt+"), ("GW", "gigawatt+"), ("kWh", "kilowatt hour+"),
    ("V", "volt+"), ("mA", "milliamp+"), ("mAh", "milliamp hour+"), ("hp", "horsepower"), ("hPa", "hectopascal+"),
    ("cal", "calorie+"), ("kcal", "kilocalorie+"), ("kJ", "kilojoule+"), ("px", "pixel+"),
    ("USD", "U-S dollar+"), ("EUR €", "euro+"), ("GBP £", "pound+"), ("$", "dollar+"), ("JPY ¥", "yen"),
    ("INR ₹", "rupee+"), ("VND ₫", "dong"), ("₩", "won"),
];

#[derive(Clone, Copy)]
pub struct Name(&'static str);

pub fn name(written: &str) -> Option<Name> {
    UNITS.iter().find(|unit| super::among(written, unit.0)).map(|unit| Name(unit.1))
}

impl Name {
    pub fn singular(self) -> String {
        self.0.replace('+', "")
    }

    /// The form that follows `amount`, as written.
    pub fn after(self, amount: &str) -> String {
        if amount == "1" { self.singular() } else { self.0.replace('+', "s").replace("foot", "feet") }
    }
}
