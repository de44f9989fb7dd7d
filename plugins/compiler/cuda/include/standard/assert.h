// assert is built in, but a source may have defined NDEBUG since.
#ifdef NDEBUG
#undef assert
#define assert(...) ((void)0)
#endif
