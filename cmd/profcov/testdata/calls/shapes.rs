// A library, whose method is in another crate than its caller.
pub trait Shape {
    fn area(&self) -> u64;
}

pub struct Far;

impl Shape for Far {
    fn area(&self) -> u64 {
        std::hint::black_box(2) * std::process::id() as u64
    }
}
