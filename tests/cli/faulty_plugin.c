/* A plugin that hangs or crashes as soon as it is asked for its tables. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

const struct tenon_plugin* tenon_plugin_entry(uint32_t host_major, uint32_t host_minor) {
  (void)host_major;
  (void)host_minor;
  while (getenv("FAULTY_PLUGIN_HANGS") != NULL) pause();
  abort();
}
