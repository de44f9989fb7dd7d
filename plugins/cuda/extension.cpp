#include "extension.hpp"

#include "device.hpp"

namespace tenon::cuda {
namespace {

/// An ABI function that calls `Body` inside the device's primary context.
template <auto Body, class... Arguments>
tenon_error* in_primary(tenon_device* handle, Arguments... arguments) noexcept {
  return sdk::guard([&] {
    const Device& device = *static_cast<Device*>(handle);
    const Scope scope(device.primary().context);
    Body(device, arguments...);
  });
}

template <class Owner>
void destroy(tenon_native context, tenon_native handle) noexcept {
  const Owner owner(sdk::from_native<typename Owner::pointer>(handle), {sdk::from_native<CUcontext>(context)});
}

void identify(const Device& device, tenon_cuda_identity* result) {
  tenon_cuda_identity identity{.ordinal = device.ordinal, .is_primary = 1};
  unsigned long long id = 0;
  cu().context_id(device.primary().context, &id);
  identity.context_id = id;
  cu().priority_range(&identity.least_priority, &identity.greatest_priority);
  *result = identity;
}

void list_resources(const Device& device, tenon_cuda_resources* result) {
  CUdevResource resource{};
  cu().context_resource(device.primary().context, &resource, CU_DEV_RESOURCE_TYPE_SM);
  tenon_cuda_resources resources{.multiprocessors = resource.sm.smCount};
#if CUDA_VERSION >= 13000
  resources.min_partition_size = resource.sm.minSmPartitionSize;
  resources.coscheduled_alignment = resource.sm.smCoscheduledAlignment;
#endif
#if CUDA_VERSION >= 13010
  if (cu().version.get<int>() >= 13010) {
    cu().context_resource(device.primary().context, &resource, CU_DEV_RESOURCE_TYPE_WORKQUEUE_CONFIG);
    resources.work_queues = resource.wqConfig.wqConcurrencyLimit;
  }
#endif
  *result = resources;
}

void create_stream(const Device& /*device*/, std::uint32_t flags, std::int32_t priority, tenon_native* stream) {
  static_assert(int{TENON_CUDA_STREAM_NON_BLOCKING} == int{CU_STREAM_NON_BLOCKING});
  *stream = sdk::to_native(cu().create_stream.get<CUstream>(flags, priority));
}

void create_event(const Device& /*device*/, tenon_native* event) {
  *event = sdk::to_native(cu().create_event.get<CUevent>(CU_EVENT_DISABLE_TIMING));
}

void record(const Device& device, tenon_native event) {
  cu().context_record(device.primary().context, sdk::from_native<CUevent>(event));
}

void wait(const Device& device, tenon_native event) {
  cu().context_wait(device.primary().context, sdk::from_native<CUevent>(event));
}

void synchronize(const Device& /*device*/) { cu().context_synchronize(); }

}  // namespace

const tenon_cuda_primary_table primary_table{.struct_size = sizeof(tenon_cuda_primary_table),
                                             .identity = in_primary<identify>,
                                             .resources = in_primary<list_resources>,
                                             .stream_create = in_primary<create_stream>,
                                             .event_create = in_primary<create_event>,
                                             .stream_destroy = destroy<StreamHandle>,
                                             .event_destroy = destroy<EventHandle>,
                                             .record = in_primary<record>,
                                             .wait = in_primary<wait>,
                                             .synchronize = in_primary<synchronize>};

}  // namespace tenon::cuda
