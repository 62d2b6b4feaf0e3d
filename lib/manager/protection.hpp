// The shared secret, and whether the ports are to have M_Keys.
#pragma once

#include "config/secrets.hpp"
#include "manager/core.hpp"

namespace weft::manager {

class Protection {
public:
    Protection(const Core& core, const store::StateFolder& folder, Worker& disk)
        : core_(core), folder_(folder), disk_(disk) {}

    // With none in secrets.yaml or in the state folder it makes one, unless the disk will not take it. It
    // blocks.
    Result<> load(bool makes_secret);
    void configure(const config::Settings& settings, const config::Secrets& given);

    Result<std::string> token() const;
    Task<Result<>> enrol(std::string token);
    const std::optional<SecretKey>& own_secret() const { return own_; }

    sm::MKeyPolicy m_key_policy(bool has_tenants, bool is_on_hold) const;
    // While the turn is held there are no M_Keys.
    Task<Turns::Turn> suspend_m_keys();
    std::vector<Problem> problems(bool has_tenants, bool is_on_hold) const;

private:
    std::optional<Guid> manager_without_secret() const;
    std::optional<std::string> why_no_m_keys() const;

    Core core_;
    const store::StateFolder& folder_;
    Worker& disk_;
    config::Settings settings_;
    config::Secrets given_;
    std::optional<SecretKey> own_;
    std::vector<SecretKey> old_secrets_;
    Turns suspensions_{core_.loop};
};

}  // namespace weft::manager
