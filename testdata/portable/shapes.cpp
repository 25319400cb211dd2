#include "stack.h"

namespace {
struct Shape {
  virtual int area() const { return 0; }
};
struct Square : Shape {
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
  int side;
};
struct Triangle : Shape {
  int area() const override { return 6; }
};

template <typename Visit> void repeat(int count, Visit visit) {
  for (int i = 0; i < count; i++)
    visit(i);
}
} // namespace

int total_area(int count) {
  int total = 0;
  repeat(count, [&](int i) {
    Square square(i);
    Triangle triangle;
    const Shape *shape = &square;
    if (i % 3 == 0 || i > 100)
      shape = &triangle;
    total += shape->area();
  });
  return total;
}

int primes_below(int limit) {
  Stack<long, 64> found;
  repeat(limit, [&](int n) {
    bool prime = n > 1;
    for (int d = 2; prime && d * d <= n; d++)
      prime = n % d != 0;
    if (prime && !is_digit('x'))
      found.push(n);
  });
  return static_cast<int>(found.size());
}
