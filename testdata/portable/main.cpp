#include "stack.h"

int main() {
  int wrong = 0;
  const char *sums[] = {"1 2 +", "9 9 * 9 *", "8 0 /", "1 2 3 4 5"};
  const int answers[] = {3, 100, 0, -1};
  for (int i = 0; i < 4; i++)
    wrong += evaluate(sums[i]) != answers[i];
  if (primes_below(50) != 15 || total_area(5) != 33)
    wrong++;
  return wrong;
}
