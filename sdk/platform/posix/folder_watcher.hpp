// A process that removes a private folder after the product has died, however it died.
#pragma once

#include "sdk/platform/platform.hpp"

namespace clpack::sdk {

// A folder is renamed with this suffix just before it is removed.
constexpr std::string_view kRemovedFolderSuffix = "-gone";

// The watcher waits until nobody holds the folder's lock, and meanwhile holds a lock on the folder
// itself. It has none of this process's memory, descriptors or environment, and is not its child
// unless this process adopts orphans. Does nothing if this system cannot run one.
void start_folder_watcher(const Path& folder);

}  // namespace clpack::sdk
