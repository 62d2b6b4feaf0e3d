#include "daemon/inbox.hpp"

namespace weft::daemon {

// A host can put any GID in a packet, so that counts only where there are no LIDs.
FairQueue::Sender FairQueue::sender_of(const mad::Address& address) {
    return {address.lid, address.lid == Lid{} && address.global ? address.global->peer : Gid{}};
}

std::optional<mad::Address> FairQueue::push(const Arrival& request) {
    const Sender sender = sender_of(request.packet.peer);
    std::list<Arrival>& line = lines_[sender];
    line.push_back(request);
    note_length(sender, line.size() - 1, line.size());
    if (++size_ <= capacity_) return std::nullopt;
    return pop(lines_.find(by_length_.rbegin()->second)).packet.peer;
}

void FairQueue::take(std::size_t most, std::vector<Arrival>& batch) {
    for (; most > 0 && !empty(); --most) {
        auto next = lines_.upper_bound(last_served_);
        if (next == lines_.end()) next = lines_.begin();
        last_served_ = next->first;
        batch.push_back(pop(next));
    }
}

Arrival FairQueue::pop(Lines::iterator line) {
    auto& [sender, requests] = *line;
    const Arrival oldest = requests.front();
    requests.pop_front();
    --size_;
    note_length(sender, requests.size() + 1, requests.size());
    if (requests.empty()) lines_.erase(line);
    return oldest;
}

void FairQueue::note_length(const Sender& sender, std::size_t before, std::size_t after) {
    by_length_.erase({before, sender});
    if (after > 0) by_length_.emplace(after, sender);
}

void Inbox::push(const Arrival& arrival) {
    const wire::Header header = arrival.packet.mad.header();
    if (arrival.is_returned || header.is_response()) {
        answers_.push_back(arrival);
    } else if (const auto loser = (header.is_smp() ? subnet_requests_ : general_requests_).push(arrival)) {
        ++shedding_.requests;
        shedding_.last_sender = loser->lid;
    }
}

void Inbox::take_batch(std::vector<Arrival>& batch) {
    batch.clear();
    batch.swap(answers_);
    subnet_requests_.take(requests_per_batch_, batch);
    general_requests_.take(requests_per_batch_, batch);
}

}  // namespace weft::daemon
