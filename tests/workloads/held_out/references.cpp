#include "workloads/references.hpp"

namespace tenon::workloads {

References held_out_references() { return {}; }

}  // namespace tenon::workloads
