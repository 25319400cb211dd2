#include "stack.h"

int orphan(int n) {
  if (n > 0)
    return n - 1;
  return 0;
}
