tenon_add_plugin(cpu MANIFEST cpu.yaml SOURCES
  contest.cpp context.cpp device.cpp engine.cpp jobs.cpp machine.cpp plugin.cpp queue.cpp scheduler.cpp tallies.cpp
  variants.cpp)
target_link_libraries(tenon_plugin_cpu PRIVATE Threads::Threads)
add_dependencies(tenon_plugin_cpu tenon-compiler)
