// Marks what libtenon exports, and names the private types that handles point to.
#pragma once

#if !defined(_WIN32)
#define TENON_API __attribute__((visibility("default")))
#elif defined(TENON_BUILDING_LIBRARY)
#define TENON_API __declspec(dllexport)
#else
#define TENON_API __declspec(dllimport)
#endif

namespace tenon::detail {

class ContextState;
class DeviceState;
class EngineState;
class GraphState;
class KernelState;
class ProgramState;
class QueueState;
class Region;
class UnifiedState;
struct Handles;
struct Ticket;

}  // namespace tenon::detail
