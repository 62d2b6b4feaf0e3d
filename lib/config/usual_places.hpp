// Where the daemon's files are when no flag says otherwise.
#pragma once

namespace weft::config {

constexpr const char* usual_config_folder = "/etc/weft";
constexpr const char* usual_state_folder = "/var/lib/weft";
constexpr const char* usual_socket = "/run/weft/admin.sock";
constexpr const char* usual_account = "weftd";  // the service's user and group

}  // namespace weft::config
