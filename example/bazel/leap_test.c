#include "leap.h"

int main(void) { return 2 - is_leap(2024) - is_leap(2000); }
