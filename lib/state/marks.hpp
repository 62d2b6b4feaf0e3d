// What a manager knows about its own log. It is kept apart from state.db, so it outlasts that file's loss.
#pragma once

#include <functional>

#include "base/waiting.hpp"
#include "state/delta.hpp"

namespace weft::state {

RecoveryFlags load_marks(const store::StateFolder& folder);
void save_marks(const store::StateFolder& folder, const RecoveryFlags& marks);

class MarkKeeper {
public:
    MarkKeeper(const store::StateFolder& folder, Worker& disk) : folder_(folder), disk_(disk) {}

    void load() { marks_ = load_marks(folder_); }
    const RecoveryFlags& get() const { return marks_; }
    void listen(std::function<void()> listener) { listener_ = std::move(listener); }

    // They are on disk before whatever is saved later.
    void set(RecoveryFlags marks);
    void await(Guid manager);
    void stop_awaiting(Guid manager);
    void save();
    Task<> flush();

private:
    const store::StateFolder& folder_;
    Worker& disk_;
    RecoveryFlags marks_;
    unsigned saves_under_way_ = 0;
    std::function<void()> listener_ = [] {};
};

}  // namespace weft::state
