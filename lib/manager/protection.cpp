#include "manager/protection.hpp"

#include <algorithm>

namespace weft::manager {
namespace {

constexpr std::size_t most_old_secrets = 4;  // each is tried on a port that no other opens

}  // namespace

Result<> Protection::load(bool makes_secret) {
    old_secrets_ = WEFT_TRY(folder_.load_secrets());
    if (!old_secrets_.empty()) own_ = old_secrets_.front();
    const SecretKey made = SecretKey::random();
    if (!own_ && makes_secret && folder_.save_secret(made)) own_ = made;
    return {};
}

void Protection::configure(const config::Settings& settings, const config::Secrets& given) {
    settings_ = settings;
    given_ = given;
    config::Secrets secrets = given;
    if (!secrets.shared) secrets.shared = own_;
    for (const std::optional<SecretKey>& secret : {given.previous_shared, secrets.shared}) {
        if (!secret) continue;
        std::erase(old_secrets_, *secret);
        old_secrets_.insert(old_secrets_.begin(), *secret);
    }
    if (old_secrets_.size() > most_old_secrets)
        old_secrets_.erase(old_secrets_.begin() + most_old_secrets, old_secrets_.end());
    core_.subnet.configure(settings.sm, secrets, given.shared.has_value());
}

Result<std::string> Protection::token() const {
    if (const auto& secret = core_.election().credentials().secrets.shared) return secret->to_token();
    return fail(ErrorCode::unavailable,
                "this manager has no secret, since it could not store one; free some space and restart it");
}

Task<Result<>> Protection::enrol(std::string token) {
    const Result<SecretKey> secret = SecretKey::from_token(token);
    if (!secret) co_return fail(secret.error());
    if (*secret == core_.election().credentials().secrets.shared) co_return Result<>{};
    if (given_.shared)
        co_return fail(
            ErrorCode::conflict,
            "secrets.yaml here has another shared_secret; remove that line and reload, or copy the master's");
    // Its standbys would be left behind, and the M_Keys of a running fabric changed.
    if (core_.subnet.role() == sm::Role::master && core_.election().self().applies_policy &&
        core_.election().self().has_claim)
        co_return fail(ErrorCode::conflict,
                       "this manager is master; run `weftctl enrol` here, and give the token to the standby");
    auto job = [&folder = folder_, key = *secret] { return folder.save_secret(key); };
    const Result<> saved = co_await compute_on(disk_, std::move(job));
    if (!saved) co_return saved;
    own_ = *secret;
    configure(config::Settings{settings_}, config::Secrets{given_});
    co_await core_.subnet.run_sweep("a new secret");
    co_return saved;
}

std::optional<Guid> Protection::manager_without_secret() const {
    for (const Guid listed : settings_.sm.managers) {
        const election::SmRecord* other = core_.election().find(listed);
        const bool is_foreign =
            other != nullptr && other->was_heard && other->kind == election::PeerKind::foreign;
        const bool is_peer = core_.state().managers.contains(listed) ||
                             (other != nullptr && other->kind == election::PeerKind::peer);
        if (listed != core_.election().own_port() && (is_foreign || !is_peer)) return listed;
    }
    return std::nullopt;
}

std::optional<std::string> Protection::why_no_m_keys() const {
    if (settings_.protection.m_keys == false) return "protection.m_keys is false";
    if (!core_.election().credentials().secrets.shared) return "no secret could be stored";
    const std::optional<Guid> manager = settings_.protection.m_keys ? std::nullopt : manager_without_secret();
    if (manager)
        return fmt::format("sm.managers lists {}, which is not known to have the secret",
                           core_.name_of(*manager));
    return std::nullopt;
}

sm::MKeyPolicy Protection::m_key_policy(bool has_tenants, bool is_on_hold) const {
    // The manager that should be running the fabric may not have this secret.
    const bool is_due = is_on_hold ? core_.subnet.has_seen_m_keys() : has_tenants;
    const bool is_on =
        settings_.protection.m_keys.value_or(is_due) && !why_no_m_keys() && !suspensions_.is_taken();
    return {is_on ? core_.election().credentials().secrets.shared : std::nullopt, old_secrets_,
            settings_.protection.m_key_level, m_key_lease_of(settings_)};
}

Task<Turns::Turn> Protection::suspend_m_keys() {
    return suspensions_.take();
}

std::vector<Problem> Protection::problems(bool has_tenants, bool is_on_hold) const {
    const sm::Role role = core_.subnet.role();
    const sm::SnapshotPtr snapshot = core_.subnet.snapshot();
    const std::optional<fabric::PortIndex> own = snapshot->fabric->manager_port();
    std::vector<Problem> problems;
    if (!own || (role != sm::Role::master && role != sm::Role::standby)) return problems;
    const auto warn = [&](std::string code, std::string message) {
        problems.push_back({std::move(code), std::move(message), Problem::Severity::warning});
    };
    const fabric::Port& port = (*snapshot->fabric)[*own];
    // A node's GUID is easily taken for that of its port.
    if (!settings_.sm.managers.empty() && std::ranges::count(settings_.sm.managers, port.guid) == 0)
        warn("unlisted_here", fmt::format("sm.managers lacks this manager's own port, {}", port.guid));
    const std::optional<wire::PortInfo>& info =
        (*snapshot->attributes)[port.node]->ports[port.number.value()].info;
    if (role == sm::Role::standby && settings_.protection.m_keys == false && info &&
        info->m_key_protection != 0)
        warn("m_keys_off_here",
             "the fabric has M_Keys, but protection.m_keys is off here, so a failover would remove them");
    std::optional<std::string> lack = why_no_m_keys();
    if (!lack && settings_.protection.m_key_level != sm::hidden_m_key) lack = "protection.m_key_level is 0";
    if (lack && role == sm::Role::master && has_tenants && !is_on_hold)
        warn("unprotected", "root on a tenant's host can configure the fabric, because " + *lack);
    return problems;
}

}  // namespace weft::manager
