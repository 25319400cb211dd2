// Calls through a trait, to a method of this crate and to one of shapes.rs.
use shapes::{Far, Shape};

struct Near;

impl Shape for Near {
    fn area(&self) -> u64 {
        1
    }
}

#[inline(never)]
fn measure(shape: &dyn Shape) -> u64 {
    shape.area() + 1
}

fn main() {
    for i in 0..10000 {
        let shape: &dyn Shape = if i % 10 < 7 { &Near } else { &Far };
        std::hint::black_box(measure(std::hint::black_box(shape)));
    }
}
