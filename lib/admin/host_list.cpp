#include "admin/host_list.hpp"

#include "config/host_folding.hpp"

namespace weft::admin {

void HostList::add(Port port) {
    by_host_[port.host].push_back(std::move(port));
}

api::HostList HostList::describe() const {
    std::vector<config::Selector> whole;
    std::map<std::string, std::vector<config::Selector>> by_card;  // by what follows the host's name
    std::vector<std::string> others;
    std::vector<Guid> nameless;
    std::size_t count = 0;
    for (const auto& [host, ports] : by_host_) {
        count += ports.size();
        if (!host.empty() && ports.size() == ports.front().ports_of_host) {
            whole.emplace_back(config::HostName{host});
            continue;
        }
        for (const Port& port : ports) {
            if (host.empty()) {
                nameless.push_back(port.guid);
            } else if (port.label.starts_with(host + ' ')) {
                by_card[port.label.substr(host.size())].emplace_back(config::HostName{host});
            } else {
                others.push_back(fmt::format("{} {}", host, port.guid));
            }
        }
    }
    std::vector<std::string> words = config::fold_selectors(whole);
    for (const auto& [card, hosts] : by_card) {
        for (const std::string& list : config::fold_selectors(hosts)) words.push_back(list + card);
    }
    words.insert(words.end(), others.begin(), others.end());
    return {std::move(words), std::move(nameless), count};
}

}  // namespace weft::admin
