//! The demo's picture: its parameters, its kernel, and the same computation on the CPU.

pub const SOURCE: &str = include_str!("julia.cl");
pub const STEPS: u16 = 400;
pub const C: [f32; 2] = [-0.7269, 0.1889];

pub type Pixel = [u8; 4];

pub struct View {
    pub width: usize,
    pub height: usize,
    pub corner: [f32; 2],
    /// The distance between samples, of which a pixel has two by two.
    pub spacing: f32,
}

impl View {
    pub fn new(width: usize, height: usize) -> Self {
        let spacing = (1.65 / width as f32).max(0.95 / height as f32);
        Self { width, height, corner: [width, height].map(|side| -(side as f32) * spacing), spacing }
    }

    pub fn render(&self) -> Vec<Pixel> {
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| self.pixel(x, y))).collect()
    }

    fn pixel(&self, x: usize, y: usize) -> Pixel {
        let place = |axis: usize, sample: usize| self.corner[axis] + sample as f32 * self.spacing;
        let samples = [0, 1, 2, 3].map(|sample| shade(place(0, 2 * x + sample % 2), place(1, 2 * y + sample / 2)));
        let level = |channel: usize| samples.iter().map(|sample| sample[channel]).sum::<f32>() * (255.0 / 4.0);
        [level(0), level(1), level(2), 255.0].map(|level| level.round_ties_even() as u8)
    }
}

fn shade(mut x: f32, mut y: f32) -> [f32; 3] {
    for step in 0..STEPS {
        (x, y) = (x * x - y * y + C[0], 2.0 * x * y + C[1]);
        let square = x * x + y * y;
        if square > 256.0 {
            let heat = ((f32::from(step + 3) - square.log2().log2()).max(0.0) / f32::from(STEPS)).sqrt();
            return [(3.0, 0.15), (2.2, 0.45), (2.6, 1.3)].map(|(gain, offset)| (heat * gain - offset).clamp(0.0, 1.0));
        }
    }
    [0.0; 3]
}
