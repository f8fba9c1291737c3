package dev.penstock.server.config;

import static java.util.stream.Collectors.toSet;

import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.access.TrustedProxies;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.User;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Reads the config file's keys for access: the listening address, users, TLS, and allowed hosts, origins and proxies.
 */
final class AccessConfigReader {
    static final List<String> KEYS =
            List.of("listen_host", "users", "tls", "allowed_hosts", "allowed_origins", "trusted_proxies");

    private static final List<String> USER_KEYS = List.of("password_hash", "password_sha256_hex", "readonly");
    private static final List<String> TLS_KEYS = List.of("certificate", "key", "ca");
    private static final Pattern USER_NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.@-]{0,99}");
    private static final String HOST = "([\\w.-]+|\\[[0-9a-f:]+])";

    private final YamlCursor yaml;

    AccessConfigReader(YamlCursor yaml) {
        this.yaml = yaml;
    }

    AccessConfig read(String key, AccessConfig config) throws IOException {
        return switch (key) {
            case "listen_host" -> config.withListenHost(yaml.scalar(key));
            case "users" -> config.withAccounts(accounts());
            case "tls" -> config.withTls(tls());
            case "allowed_hosts" -> config.withAllowedHosts(names(key, HOST, "a name without a scheme or a port"));
            case "allowed_origins" ->
                config.withAllowedOrigins(
                        names(key, "https?://" + HOST + "(:[0-9]{1,5})?", "https://host[:port], with no path").stream()
                                // Browsers leave the usual port out.
                                .map(origin -> origin.replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2"))
                                .collect(toSet()));
            case "trusted_proxies" -> {
                List<String> blocks = yaml.scalars(key);
                yield config.withTrustedProxies(yaml.withLineNumber(() -> new TrustedProxies(blocks)));
            }
            default -> throw yaml.unknown(key, KEYS);
        };
    }

    private List<Account> accounts() throws IOException {
        List<Account> accounts = new ArrayList<>();
        for (String name = yaml.firstKey("users"); name != null; name = yaml.nextKey()) {
            accounts.add(account(name));
        }
        return accounts;
    }

    private Account account(String name) throws IOException {
        if (!USER_NAME.matcher(name).matches()) {
            throw yaml.invalid("a user's name has up to 100 letters, digits, '_', '.', '@' and '-'");
        }
        List<PasswordHash> passwords = new ArrayList<>();
        boolean readOnly = false;
        for (String key = yaml.firstKey("user " + name); key != null; key = yaml.nextKey()) {
            switch (key) {
                case "password_hash" -> passwords.add(hash(key, PasswordHash::parse));
                case "password_sha256_hex" -> passwords.add(hash(key, PasswordHash::parseSha256));
                case "readonly" -> readOnly = yaml.flag(key);
                case "password" ->
                    throw yaml.invalid(
                            "a plain password is not accepted. Give password_hash, from `penstock hash-password`");
                default -> throw yaml.unknown(key, USER_KEYS);
            }
        }
        if (passwords.size() > 1) {
            throw yaml.invalid("user " + name + " has both password_hash and password_sha256_hex. Keep one");
        }
        return new Account(new User(name, readOnly), passwords.isEmpty() ? PasswordHash.NONE : passwords.get(0));
    }

    private PasswordHash hash(String key, Function<String, PasswordHash> parser) throws IOException {
        String text = yaml.scalar(key);
        return yaml.withLineNumber(() -> parser.apply(text));
    }

    private TlsFiles tls() throws IOException {
        Map<String, Path> files = pemFiles("tls", TLS_KEYS);
        Optional<Path> certificate = Optional.ofNullable(files.get("certificate"));
        Optional<Path> key = Optional.ofNullable(files.get("key"));
        if (certificate.isPresent() != key.isPresent()) {
            throw yaml.invalid("certificate and key go together. Give both");
        }
        return new TlsFiles(
                certificate.map(file -> new TlsFiles.Identity(file, key.orElseThrow())),
                Optional.ofNullable(files.get("ca")));
    }

    /** A mapping from some of the known keys to the paths of PEM files. */
    Map<String, Path> pemFiles(String mapping, List<String> known) throws IOException {
        Map<String, Path> files = new HashMap<>();
        for (String key = yaml.firstKey(mapping); key != null; key = yaml.nextKey()) {
            if (!known.contains(key)) {
                throw yaml.unknown(key, known);
            }
            String path = yaml.scalar(key);
            if (path.contains("-----BEGIN")) {
                throw yaml.invalid(key + " must be the path of a PEM file, not its text");
            }
            files.put(key, yaml.resolve(path));
        }
        return files;
    }

    private Set<String> names(String key, String pattern, String expected) throws IOException {
        Set<String> names = new HashSet<>();
        for (String text : yaml.scalars(key)) {
            String name = text.toLowerCase(Locale.ROOT);
            if (!name.matches(pattern)) {
                throw yaml.unexpected(key, text, expected);
            }
            names.add(name);
        }
        return names;
    }
}
