package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.spi.Account;
import dev.penstock.spi.SqlQuoting;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Set;

/**
 * Where a server listens, and whom it lets in.
 *
 * @param listenHost a name or an address, of IPv6 without brackets
 * @param allowedHosts further names by which a server on loopback may be called, in lower case
 * @param allowedOrigins further web pages that count as the server's own, in lower case
 */
public record AccessConfig(
        String listenHost,
        List<Account> accounts,
        Set<String> allowedHosts,
        Set<String> allowedOrigins,
        TrustedProxies trustedProxies,
        TlsFiles tls) {
    public static final AccessConfig LOCAL =
            new AccessConfig("127.0.0.1", List.of(), Set.of(), Set.of(), TrustedProxies.NONE, TlsFiles.NONE);

    public AccessConfig {
        accounts = List.copyOf(accounts);
        allowedHosts = Set.copyOf(allowedHosts);
        allowedOrigins = Set.copyOf(allowedOrigins);
    }

    public AccessConfig withListenHost(String host) {
        return new AccessConfig(host, accounts, allowedHosts, allowedOrigins, trustedProxies, tls);
    }

    public AccessConfig withAccounts(List<Account> values) {
        return new AccessConfig(listenHost, values, allowedHosts, allowedOrigins, trustedProxies, tls);
    }

    public AccessConfig withAllowedHosts(Set<String> hosts) {
        return new AccessConfig(listenHost, accounts, hosts, allowedOrigins, trustedProxies, tls);
    }

    public AccessConfig withAllowedOrigins(Set<String> origins) {
        return new AccessConfig(listenHost, accounts, allowedHosts, origins, trustedProxies, tls);
    }

    public AccessConfig withTrustedProxies(TrustedProxies proxies) {
        return new AccessConfig(listenHost, accounts, allowedHosts, allowedOrigins, proxies, tls);
    }

    public AccessConfig withTls(TlsFiles files) {
        return new AccessConfig(listenHost, accounts, allowedHosts, allowedOrigins, trustedProxies, files);
    }

    /** The address to listen on. One beyond loopback is refused while any user lacks a password. */
    public InetAddress listenAddress() {
        InetAddress address;
        try {
            address = InetAddress.getByName(listenHost);
        } catch (UnknownHostException e) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "listen_host cannot be %s: expected an address or a name of this machine"
                            .formatted(SqlQuoting.string(listenHost)),
                    e);
        }
        String open = accountsOrDefault().stream()
                .filter(Account::lacksPassword)
                .map(account -> account.user().name())
                .collect(joining(", "));
        if (!address.isLoopbackAddress() && !open.isEmpty()) {
            throw new PenstockException(INVALID_CONFIG_PARAMETER, """
                    listen_host %s is beyond loopback, and these users have no password: %s. Under users in the \
                    config, give each a password_hash from `penstock hash-password`\
                    """.formatted(listenHost, open));
        }
        return address;
    }

    public List<Account> accountsOrDefault() {
        return accounts.isEmpty() ? List.of(Account.DEFAULT) : accounts;
    }
}
