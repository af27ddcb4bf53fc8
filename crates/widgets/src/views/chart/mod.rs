//! Numbers as lines, bars, areas, dots or a donut.

mod axis;
mod plot;
mod ranked;

use super::prelude::*;

const MOST_SERIES: usize = 6;
/// A longer text form shows evenly spaced rows.
const MOST_TEXT_ROWS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chart {
    #[serde(alias = "type")]
    kind: Kind,
    /// Once settled, one for each value.
    #[serde(default, alias = "categories", skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Text>,
    #[serde(deserialize_with = "items", alias = "datasets")]
    series: Vec<Series>,
    unit: Option<Text>,
    x_label: Option<Text>,
    y_label: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Line,
    #[serde(alias = "column")]
    Bar,
    Area,
    Scatter,
    #[serde(alias = "pie", alias = "doughnut")]
    Donut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Series {
    #[serde(alias = "label")]
    name: Option<Text>,
    /// A null is a gap.
    #[serde(alias = "data", alias = "y")]
    values: Vec<Option<Number>>,
    /// Where each value lies across a scatter chart.
    #[serde(default)]
    x: Option<Vec<Number>>,
}

impl Item for Series {
    const MAIN: &'static str = "name";
    const SECOND: &'static str = "values";
}

impl Values for Chart {
    const HINT: &'static str = "x: scatter only";

    /// One series with no list around it.
    fn reshape(fields: &Fields) -> Result<Option<Fields>, Fault> {
        let is_bare = |name: &&str| fields.get(*name).is_some_and(|list| list[0].is_number());
        let bare = ["series", "values", "data"].into_iter().find(is_bare);
        Ok(bare.filter(|&name| name == "series" || !fields.contains_key("series")).map(|name| {
            let mut fields = fields.clone();
            let series = json!([{ "values": fields.remove(name), "x": fields.remove("x") }]);
            fields.insert("series".to_owned(), series);
            fields
        }))
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let (most_series, most_values) = match self.kind {
            Kind::Donut => (1, 12),
            Kind::Bar => (MOST_SERIES, 200),
            Kind::Line | Kind::Area | Kind::Scatter => (MOST_SERIES, 2000),
        };
        at_most("series", self.series.len(), most_series)?;
        at_most("labels", self.labels.len(), most_values)?;
        for (at, series) in self.series.iter().enumerate() {
            let (path, length) = (format!("series[{at}].values"), series.values.len());
            at_most(&path, length, most_values)?;
            let (fits, reason) = match (self.kind, &series.x) {
                (Kind::Scatter, x) => {
                    (x.as_ref().is_some_and(|x| x.len() == length), "a scatter chart needs an x for each value")
                }
                (_, Some(_)) => (false, "only a scatter chart takes x; use labels"),
                (_, None) => {
                    (self.labels.is_empty() || self.labels.len() == length, "there must be one value for each label")
                }
            };
            require(fits, &path, reason)?;
        }
        require(
            self.kind != Kind::Donut || self.numbers().all(|number| number >= 0.0),
            "series",
            "a donut cannot show a negative value",
        )?;
        if self.kind == Kind::Scatter {
            self.labels.clear();
        } else if self.labels.is_empty() {
            let length = self.series.iter().map(|series| series.values.len()).max().unwrap_or(0);
            self.labels = (1..=length).map(|place| place.to_string().as_str().into()).collect();
            self.series.iter_mut().for_each(|series| series.values.resize(length, None));
        }
        Ok(())
    }
}

impl Series {
    fn at(&self, at: usize) -> Option<f64> {
        Some(self.values.get(at)?.as_ref()?.0)
    }

    fn filled(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.values.len()).filter_map(|at| Some((at, self.at(at)?)))
    }

    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.x.iter().flatten().zip(&self.values).filter_map(|(x, y)| Some((x.0, y.as_ref()?.0)))
    }

    fn heading(&self) -> String {
        self.name.as_deref().unwrap_or("Value").to_owned()
    }
}

impl Chart {
    fn numbers(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(Series::filled).map(|(_, number)| number)
    }

    fn amount(&self, number: f64) -> String {
        with_unit(&figure(number), self.unit.as_deref())
    }

    fn amounts_at(&self, at: usize) -> String {
        some_of(self.series.iter().filter_map(|series| series.at(at)).map(|number| self.amount(number)))
    }

    /// What the first series that has values shows.
    fn gist(&self) -> String {
        let gist = self.series.iter().find_map(|series| {
            let filled: Vec<(usize, f64)> = series.filled().collect();
            let (&first, &last) = filled.first().zip(filled.last())?;
            let by_size = |a: &&(usize, f64), b: &&(usize, f64)| a.1.total_cmp(&b.1);
            let (&low, &high) = filled.iter().min_by(by_size).zip(filled.iter().max_by(by_size))?;
            let label = |at: usize| self.labels.get(at).map(|label| brief(label)).unwrap_or_default();
            let said = |(at, number): (usize, f64)| format!("{} ({})", self.amount(number), label(at));
            let name = series.name.as_deref().map_or_else(|| "The chart".to_owned(), brief);
            Some(match self.kind {
                Kind::Scatter => self.scatter_gist(),
                _ if filled.len() == 1 => format!("{name}: {}.", said(first)),
                _ if low.1 == high.1 => format!("{name}: {} throughout.", self.amount(low.1)),
                Kind::Donut => {
                    let total: f64 = self.numbers().sum();
                    format!(
                        "{} is the largest share, {:.0}% of {}.",
                        label(high.0),
                        high.1 / total * 100.0,
                        self.amount(total)
                    )
                }
                Kind::Bar => format!("{name}: highest at {} and lowest at {}.", said(high), said(low)),
                _ if high.1 > first.1.max(last.1) => {
                    format!("{name}: from {} to {}, with a peak of {}.", said(first), said(last), said(high))
                }
                _ => format!("{name}: from {} to {}.", said(first), said(last)),
            })
        });
        gist.unwrap_or_else(|| "The chart has no data.".to_owned())
    }

    /// Names a tendency only where the correlation is strong.
    fn scatter_gist(&self) -> String {
        let points: Vec<(f64, f64)> = self.series.iter().flat_map(Series::points).collect();
        let mean =
            |of: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / points.len() as f64;
        let (mid_x, mid_y) = (mean(&|x, _| x), mean(&|_, y| y));
        let spread = mean(&|x, _| (x - mid_x).powi(2)).sqrt() * mean(&|_, y| (y - mid_y).powi(2)).sqrt();
        let correlation = mean(&|x, y| (x - mid_x) * (y - mid_y)) / spread;
        let (low, high) = extent(self.numbers());
        let mut said = format!("{}, from {} to {}.", count(points.len(), "point"), self.amount(low), self.amount(high));
        if points.len() >= 5 && correlation.abs() > 0.7 {
            let (way, across) =
                (if correlation > 0.0 { "rise" } else { "fall" }, self.x_label.as_deref().unwrap_or("x"));
            said += &format!(" They tend to {way} with {}.", brief(across));
        }
        said
    }

    /// The header, then a row for each label or point.
    fn grid(&self, write: impl Fn(f64) -> String) -> Vec<Vec<String>> {
        let named = |name: &Option<Text>, usual: &str| name.as_deref().unwrap_or(usual).to_owned();
        let mut rows = Vec::new();
        if self.kind == Kind::Scatter {
            rows.push(vec!["Series".to_owned(), named(&self.x_label, "x"), named(&self.y_label, "y")]);
            for series in &self.series {
                rows.extend(series.points().map(|(x, y)| vec![series.heading(), write(x), write(y)]));
            }
        } else {
            rows.push(
                [named(&self.x_label, "Label")].into_iter().chain(self.series.iter().map(Series::heading)).collect(),
            );
            for (at, label) in self.labels.iter().enumerate() {
                let cells = self.series.iter().map(|series| series.at(at).map(&write).unwrap_or_default());
                rows.push([label.to_string()].into_iter().chain(cells).collect());
            }
        }
        rows
    }
}

impl Sheet for Chart {
    fn records(&self, _: &Part) -> Vec<Vec<String>> {
        self.grid(|number| json(&Number(number)).to_string())
    }
}

impl Widget for Chart {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        let mut rows = self.grid(figure);
        let mut header = rows.remove(0);
        let right: Vec<usize> = (1..header.len()).collect();
        header.extend(self.unit.as_ref().map(|unit| format!("({unit})")));
        if let ([series], false) = (self.series.as_slice(), self.kind == Kind::Scatter) {
            let (_, largest) = extent(self.numbers().map(f64::abs));
            for (at, number) in series.filled() {
                rows[at].push(bar(number.abs() / largest).replace('█', if number < 0.0 { "░" } else { "█" }));
            }
        }
        let (all, stride) = (rows.len(), rows.len().div_ceil(MOST_TEXT_ROWS).max(1));
        let grid = aligned([header].into_iter().chain(rows.into_iter().step_by(stride)), &right);
        if stride > 1 { format!("{grid}\nOne in {stride} of {}", count(all, "row")) } else { grid }
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        self.gist()
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        match self.kind {
            _ if self.numbers().next().is_none() => when_empty::<()>(&[], "No data"),
            Kind::Donut => self.draw_donut(part, canvas),
            Kind::Scatter => self.draw_scatter(part),
            Kind::Bar if self.lies_down() => self.draw_bars(part, canvas),
            Kind::Bar | Kind::Line | Kind::Area => self.draw_plot(part, canvas),
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }

    fn choices(&self, _: &Part) -> Vec<Choice<'_>> {
        let labels = self.labels.iter().map(|label| &**label).enumerate();
        labels.filter(|_| self.labels.len() <= plot::MOST_CHOICES).collect()
    }

    fn selection(&self, item: usize, _: &Part) -> Option<Value> {
        let values = self.series.iter().map(|series| json!({ "name": series.name, "value": series.values.get(item) }));
        Some(json!({ "label": self.labels.get(item)?, "series": values.collect::<Vec<_>>() }))
    }

    fn sheet(&self) -> Option<&dyn Sheet> {
        Some(self)
    }
}
