/* Static destructors and atexit functions are registered under this. The start files that define it
 * are not linked into firmware, nor into a program that is only measured for its size. */
__attribute__((weak)) void *__dso_handle;
