#include "plan/rooms.h"

#include <algorithm>

#include "plan/texture_pool.h"

namespace texel::plan {
namespace {

struct Tenant {
  int slot;
  int firstStep;
  int lastStep;
};

struct Room {
  TextureShape shape;
  std::vector<Tenant> tenants;  ///< The largest first.
};

std::vector<Tenant> tenantsOf(const Plan& plan) {
  std::vector<Tenant> tenants;
  std::vector<bool> isDealtWith(plan.slots.size());
  for (int number = 0; const Step& step : plan.steps) {
    const int index = step.outputs[0];
    const Slot& slot = plan.slots[index];
    if (step.outputs.size() == 1 && !slot.isKept && !slot.grows && !isDealtWith[index]) {
      tenants.push_back({index, number, std::max(slot.lastUse, slot.lastWrite)});
    }
    isDealtWith[index] = true;
    ++number;
  }
  return tenants;
}

}  // namespace

std::int64_t assignRooms(Plan& plan, const Limits& limits) {
  std::vector<Room> rooms;
  for (std::vector<Tenant> left = tenantsOf(plan); !left.empty();) {
    const auto largest = std::ranges::max_element(
        left, {}, [&](const Tenant& each) { return plan.slots[each.slot].layout.bytes(); });
    const Tenant tenant = *largest;
    left.erase(largest);
    Slot& slot = plan.slots[tenant.slot];
    const auto overlaps = [&](const Tenant& other) {
      return other.firstStep <= tenant.lastStep && tenant.firstStep <= other.lastStep;
    };
    // The smallest that will do.
    const auto vacant = std::find_if(rooms.rbegin(), rooms.rend(), [&](const Room& room) {
      return std::ranges::none_of(room.tenants, overlaps) &&
             widthWithin(room.shape, {slot.layout, Fit::Loose, limits.textureSize}) > 0;
    });
    Room& room = vacant != rooms.rend()
                     ? *vacant
                     : rooms.emplace_back(shapeFor({slot.layout, Fit::Loose, limits.textureSize}));
    room.tenants.push_back(tenant);
    slot.room = room.tenants[0].slot;
    slot.isLastInRoom = false;
  }
  std::int64_t bytes = 0;
  for (const Room& room : rooms) {
    plan.slots[std::ranges::max(room.tenants, {}, &Tenant::firstStep).slot].isLastInRoom = true;
    bytes += room.shape.bytes();
  }
  return bytes;
}

}  // namespace texel::plan
