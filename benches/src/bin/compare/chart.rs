//! The ratios as an SVG bar chart, on a logarithmic scale.

use crate::report::Row;

const WIDTH: f64 = 760.0;
const TOP: f64 = 72.0;
const ROW_HEIGHT: f64 = 20.0;

/// Where the names end, where a ratio of one lies, and the width of a factor of two.
const NAMES_END: f64 = 190.0;
const AXIS: f64 = 420.0;
const OCTAVE: f64 = 85.0;

/// The powers of two that the scale spans. Longer bars are cut off, and still labelled.
const OCTAVES: (i32, i32) = (-2, 3);

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{y}' text-anchor='{anchor}'>{content}</text>\n")
}

pub fn draw([subject, baseline]: &[String; 2], rows: &[Row]) -> String {
    let bottom = TOP + ROW_HEIGHT * rows.len() as f64;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n",
        bottom + ROW_HEIGHT
    );
    svg += &text(WIDTH / 2.0, 20.0, "middle", &format!("Speed of {subject}"));
    svg += &text(WIDTH / 2.0, 36.0, "middle", &format!("as a multiple of {baseline}"));
    for octave in OCTAVES.0..=OCTAVES.1 {
        let (x, colour) = (AXIS + OCTAVE * f64::from(octave), if octave == 0 { "black" } else { "#ddd" });
        svg += &format!("<path d='M{x} {TOP}V{bottom}' stroke='{colour}'/>\n");
        svg += &text(x, TOP - 8.0, "middle", &format!("{}×", 2f64.powi(octave)));
    }
    for (index, row) in rows.iter().enumerate() {
        let y = TOP + ROW_HEIGHT * index as f64;
        let end = AXIS + OCTAVE * row.ratio().log2().clamp(OCTAVES.0.into(), OCTAVES.1.into());
        let (colour, label, anchor) =
            if end >= AXIS { ("#2a7ab0", end + 4.0, "start") } else { ("#d2691e", end - 4.0, "end") };
        svg += &format!("<path d='M{AXIS} {}H{end:.1}' stroke='{colour}' stroke-width='14'/>\n", y + ROW_HEIGHT / 2.0);
        svg += &text(NAMES_END, y + 14.0, "end", row.name);
        svg += &text(label, y + 14.0, anchor, &format!("{:.2}×", row.ratio()));
    }
    svg + "</svg>\n"
}
