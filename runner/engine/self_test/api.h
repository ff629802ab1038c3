/* The smallest program that shows whether a target works. */
int sum(unsigned char *total, const unsigned char *secret);
int leak(unsigned char *entry, const unsigned char *secret);
