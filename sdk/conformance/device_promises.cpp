// The entry point, backends and devices.
#include "promise.hpp"

namespace tenon::conformance {
namespace {

std::vector<std::string> device_names(const tenon_device_table& table, tenon_backend* backend) {
  std::vector<std::string> names;
  while (tenon_device* device = table.device_at(backend, names.size())) {
    const tenon_device_info info = sdk::read_struct(*table.device_info(device));
    names.push_back(info.name + std::string(std::begin(info.uuid), std::end(info.uuid)));
  }
  return names;
}

TENON_PROMISE(Entry, Version, "the entry point returns static tables, also to a host of another version") {
  EXPECT_EQ(subject.entry(TENON_ABI_MAJOR, TENON_ABI_MINOR), subject.tables);
  EXPECT_NE(subject.entry(TENON_ABI_MAJOR, 999), nullptr);
  EXPECT_NE(subject.entry(999, 0), nullptr);
}

TENON_PROMISE(Devices, Info, "a device's info has all its text, a type, a language, and limits that agree") {
  ASSERT_GE(info.struct_size, offsetof(tenon_device_info, capabilities));
  for (const char* text : {info.name, info.vendor, info.driver, info.architecture}) ASSERT_NE(text, nullptr);
  for (const char* text : std::span(info.extensions.items, info.extensions.count)) ASSERT_NE(text, nullptr);
  EXPECT_LE(info.type, TENON_DEVICE_ACCELERATOR);
  EXPECT_NE(info.languages, 0U);
  EXPECT_FALSE(takes(TENON_LANGUAGE_INTERMEDIATE));
  EXPECT_TRUE(info.memory_bytes == 0 || info.max_allocation_bytes <= info.memory_bytes);
}

TENON_PROMISE(Devices, Order, "a backend can be open several times, with the same devices in the same order") {
  const auto names = device_names(devices, backend);
  EXPECT_EQ(device_names(devices, subject.open().get()), names);
  EXPECT_EQ(devices.device_at(backend, device_index), device);
  EXPECT_EQ(devices.device_at(backend, SIZE_MAX), nullptr);
}

TENON_PROMISE(Devices, UnknownExtension, "an extension that the device lacks is NULL") {
  for (const char* name : {"", "tenon.", "tenon.timing2", "nobody.nothing"})
    EXPECT_EQ(devices.device_extension(device, name), nullptr) << name;
}

TENON_PROMISE(Lifetimes, Backends, "closing one backend, with all that it made, leaves another working") {
  const Memory x = upload({1, 2});
  for (int round = 0; round < 3; ++round) {
    const auto second = subject.open();
    tenon_context* brief = nullptr;
    tenon_queue* unused = nullptr;
    check(contexts.context_create(devices.device_at(second.get(), device_index), &brief));
    check(contexts.queue_create(brief, 0, &unused));
    contexts.queue_destroy(unused);
    contexts.context_destroy(brief);
  }
  EXPECT_TRUE(same(download(x), {1, 2}));
}

}  // namespace
}  // namespace tenon::conformance
