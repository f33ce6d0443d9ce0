#pragma once

#include <map>

#include "recording_device.h"

namespace texel::test {

/// Tells a recording device what each draw is meant to read and write. With `knowsValues` it works
/// them out on the host, one primitive at a time, so that the device's downloads give numbers.
class Oracle final : public plan::Observer {
 public:
  Oracle(DeviceLog& log, bool knowsValues) : log_(&log), knowsValues_(knowsValues) {}

  void begin(const plan::Executable& plan, const plan::Dispatch& dispatch,
             const Subgraph& subgraph) override;
  bool end() override;

 private:
  Elements elementsOf(const plan::Value& value, const Subgraph& subgraph);
  Elements elementsOf(const Node& node);

  DeviceLog* log_;
  bool knowsValues_;
  std::map<std::uint64_t, Elements>
      known_;  ///< By the serials of nodes, whose values never change.
};

}  // namespace texel::test
