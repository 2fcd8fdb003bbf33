#include "runtime/names.hpp"

#include <cstring>
#include <string>

#include "profile/printable.hpp"
#include "runtime/boundary.hpp"
#include "runtime/runtime.hpp"

namespace flopwatch::impl {

std::int32_t enrol(Names Registry::*kind, const char* name, ClassId group,
                   const char* unit) noexcept {
  return guarded(no_id, [&] {
    Runtime& runtime = Runtime::instance();
    const auto session = runtime.session();
    Names& names = runtime.registry().*kind;
    const auto refuse = [&](Status status, const std::string& why) {
      if (session) session->logger().misuses().report(status, why + "; it was not registered");
      return no_id;
    };
    const auto a_new = [&] { return std::string{"a new "} + names.kind(); };

    if (name == nullptr) return refuse(FLOPWATCH_BAD_ARGUMENT, a_new() + " has NULL for a name");
    if (strnlen(name, max_name_bytes + 1) > max_name_bytes) {
      return refuse(FLOPWATCH_OVER_LIMIT, a_new() + " has a name of over " +
                                              std::to_string(max_name_bytes) + " bytes, starting " +
                                              quote({name, 40}));
    }
    if (group != no_id && !runtime.registry().classes.contains(group)) {
      if (session) {
        session->logger().misuses().report(
            FLOPWATCH_BAD_HANDLE,
            "event " + quote(name) + " was given an unregistered class; it belongs to none");
      }
      group = no_id;
    }
    const std::int32_t id = names.add({name, group, unit != nullptr ? unit : ""});
    if (session && id != no_id && group != no_id && names[id].group != group) {
      session->logger().misuses().report(
          FLOPWATCH_BAD_ARGUMENT, "event " + quote(name) + " was registered again, in class " +
                                      quote(runtime.registry().classes[group].name) +
                                      "; its first registration stands");
    }
    if (id != no_id) return id;
    return refuse(FLOPWATCH_OVER_LIMIT,
                  a_new() + " is past the limit of " + std::to_string(names.limit()));
  });
}

}  // namespace flopwatch::impl
