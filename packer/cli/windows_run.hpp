// `record` and `run` for an application on Windows, where the packer does not run. The user gives
// one command twice: with --prepare before the application runs, and with --collect afterwards.
#pragma once

#include "packer/cli/application.hpp"
#include "packer/cli/subcommand.hpp"

namespace clpack::packer {

struct WindowsRun {
  std::string sdk;
  std::string to_prepare;
  std::string to_collect;

  std::vector<Parameter> parameters();
  bool is_wanted() const { return !to_prepare.empty() || !to_collect.empty(); }
  void check_usage(const std::vector<std::string>& command) const;

  // Puts the layer and its settings into the application's folder.
  void prepare(layer::Settings settings) const;

  // Gives what the layer has seen there, and takes out what `prepare` put in.
  ApplicationRun collect(layer::Settings settings) const;
};

}  // namespace clpack::packer
