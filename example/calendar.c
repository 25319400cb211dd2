#include <stdbool.h>
#include <stdio.h>

static bool is_leap(int year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int days_in(int year, int month) {
  if (month < 1 || month > 12)
    return -1;
  if (month == 2)
    return is_leap(year) ? 29 : 28;
  return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

int main(void) {
  for (int year = 2023; year <= 2024; year++) {
    int days = 0;
    for (int month = 1; month <= 12; month++)
      days += days_in(year, month);
    printf("%d has %d days\n", year, days);
  }
  return 0;
}
