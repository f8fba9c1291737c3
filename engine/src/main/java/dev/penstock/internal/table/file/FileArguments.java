package dev.penstock.internal.table.file;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.meta.catalog.NamedCollection;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.S3Access;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The arguments of a call by their names, with those of its named collection. No error quotes a value. */
final class FileArguments {

    /** These say how a file is read, and not where from or as whom. */
    private static final List<String> OF_CONTENT = List.of("format", "structure", "compression_method");

    private static final List<String> OF_HEADER = List.of("headers.header.name", "headers.header.value");
    private static final List<String> OF_SIGNING = List.of("access_key_id", "secret_access_key", "session_token");
    private static final Map<String, String> ALIASES =
            Map.of("compression", "compression_method", "http_method", "method");

    private final FileFunctionCall.Kind kind;
    private final boolean callDescribesContent;
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** @param configured the collections of the config, which hide the stored ones */
    FileArguments(FileFunctionCall call, Map<String, Map<String, String>> configured, QueryContext context) {
        kind = call.kind();
        Map<String, String> own = named(call);
        callDescribesContent = OF_CONTENT.stream().anyMatch(own::containsKey);
        call.collection().ifPresent(name -> {
            context.access().holder().require(Grant.of(Privilege.NAMED_COLLECTION, name));
            addCollection(
                    name,
                    configured,
                    Sets.union(own.keySet(), call.headers().isEmpty() ? Set.of() : Set.copyOf(OF_HEADER)),
                    context.snapshot());
        });
        values.putAll(own);
        if (values.containsKey("use_environment_credentials")) {
            throw new PenstockException(
                    ErrorCode.ACCESS_DENIED,
                    "The server's own credentials never serve a table function. Give keys, or NOSIGN");
        }
        List<String> known = keys(kind).toList();
        values.keySet().stream().filter(key -> !known.contains(key)).findFirst().ifPresent(key -> {
            throw new PenstockException(
                    BAD_ARGUMENTS, call + " does not take " + SqlQuoting.name(key) + Suggestions.hint(key, known));
        });
        if (!values.containsKey("url")
                || (kind == FileFunctionCall.Kind.FILE && !call.headers().isEmpty())) {
            throw wrongForm();
        }
        find(OF_HEADER.get(0))
                .ifPresent(name -> headers.put(name, find(OF_HEADER.get(1)).orElse("")));
        headers.putAll(call.headers());
    }

    static boolean isKey(String name) {
        return Arrays.stream(FileFunctionCall.Kind.values())
                .flatMap(FileArguments::keys)
                .anyMatch(canonical(name)::equals);
    }

    private static Stream<String> keys(FileFunctionCall.Kind kind) {
        Stream<List<String>> own = switch (kind) {
            case FILE -> Stream.of();
            case URL -> Stream.of(OF_HEADER, List.of("method"));
            case S3 -> Stream.of(OF_HEADER, OF_SIGNING, List.of("filename", "no_sign_request", "region"));
        };
        return Stream.concat(Stream.of(List.of("url"), OF_CONTENT), own).flatMap(List::stream);
    }

    private static String canonical(String name) {
        return ALIASES.getOrDefault(name, name);
    }

    private Map<String, String> named(FileFunctionCall call) {
        Map<String, String> own = new HashMap<>();
        List<String> positional = call.positional();
        List<String> names = call.collection().isPresent() ? List.of() : positionalNames(positional);
        if (positional.size() > names.size()) {
            throw wrongForm();
        }
        for (int i = 0; i < positional.size(); i++) {
            own.put(names.get(i), names.get(i).equals("no_sign_request") ? "1" : positional.get(i));
        }
        call.named().forEach((name, value) -> {
            if (own.put(canonical(name), value) != null) {
                throw new PenstockException(BAD_ARGUMENTS, SqlQuoting.name(name) + " is given twice");
            }
        });
        return own;
    }

    /** As in ClickHouse, what stands between the URL of S3 and the first format says how to sign. */
    private List<String> positionalNames(List<String> given) {
        int signing = kind != FileFunctionCall.Kind.S3
                ? 0
                : (int) given.stream()
                        .skip(1)
                        .takeWhile(value -> !value.equals("auto") && !Formats.isKnown(value))
                        .limit(OF_SIGNING.size())
                        .count();
        List<String> ofSigning = signing > 0 && given.get(1).equalsIgnoreCase("NOSIGN")
                ? List.of("no_sign_request")
                : OF_SIGNING.subList(0, signing);
        return Stream.of(List.of("url"), ofSigning, OF_CONTENT)
                .flatMap(List::stream)
                .toList();
    }

    /** Whoever could change where a collection's requests go, or add a header to them, could misuse its credentials. */
    private void addCollection(
            String name, Map<String, Map<String, String>> configured, Set<String> overridden, Snapshot snapshot) {
        NamedCollection stored = snapshot.collections().get(name);
        Map<String, String> collected = configured.get(name);
        Set<String> fixed = new HashSet<>();
        if (collected != null) {
            fixed.add("url");
        } else if (stored != null) {
            collected = stored.values();
            Maps.filterValues(stored.overridable(), overridable -> !overridable)
                    .keySet()
                    .forEach(key -> fixed.add(canonical(key)));
        } else {
            throw new PenstockException(
                    ErrorCode.NAMED_COLLECTION_DOESNT_EXIST,
                    "There is no named collection " + SqlQuoting.name(name)
                            + Suggestions.hint(
                                    name,
                                    Sets.union(
                                            configured.keySet(),
                                            snapshot.collections().keySet())));
        }
        for (String key : overridden) {
            if (fixed.contains(key)
                    || (fixed.contains("url") && !OF_CONTENT.contains(key) && !key.equals("filename"))) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "Named collection %s does not let a call set %s, since it is in the config or has a key as NOT OVERRIDABLE"
                                .formatted(SqlQuoting.name(name), key));
            }
        }
        collected.forEach((key, value) -> values.put(canonical(key), value));
    }

    private PenstockException wrongForm() {
        String start = switch (kind) {
            case FILE -> "'path'";
            case URL -> "'url'";
            case S3 -> "'url' [, NOSIGN | 'key id', 'secret' [, 'session token']]";
        };
        return new PenstockException(
                ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "Table function " + kind + " takes (" + start + " [, format [, 'structure' [, compression]]])"
                        + (kind == FileFunctionCall.Kind.FILE
                                ? ""
                                : ", or a named collection with a url and then key = value"));
    }

    /** What the collection says does not count. */
    boolean callDescribesContent() {
        return callDescribesContent;
    }

    /** An empty value counts as none, and so does {@code auto}. */
    Optional<String> find(String key) {
        return Optional.ofNullable(values.get(key))
                .filter(value -> !value.isEmpty() && !(OF_CONTENT.contains(key) && value.equals("auto")));
    }

    /** The path or the URL, which may have globs. */
    String location() {
        String url = find("url").orElse("");
        return find("filename")
                .map(name -> url + (url.endsWith("/") ? "" : "/") + name)
                .orElse(url);
    }

    Map<String, String> headers() {
        return Map.copyOf(headers);
    }

    Compression compression(String path) {
        return find("compression_method")
                .map(name -> Compression.named(name)
                        .orElseThrow(() -> new PenstockException(
                                ErrorCode.NOT_IMPLEMENTED,
                                "The compression must be auto or one of " + Arrays.toString(Compression.values()))))
                .orElseGet(() -> FileExtensions.compression(path));
    }

    Optional<List<ColumnDeclaration>> structure() {
        return find("structure").map(Parser::columns).map(FileArguments::checked);
    }

    private static List<ColumnDeclaration> checked(List<ColumnDeclaration> columns) {
        if (columns.stream().anyMatch(column -> column.type() == null || !column.isOrdinary())) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Each column of a structure needs a type, and may have only a DEFAULT, as in 'id UInt64, n UInt8 DEFAULT 1'");
        }
        return columns;
    }

    /** Without keys, requests are not signed. */
    S3Access.Credentials credentials() {
        boolean signs =
                find("no_sign_request").filter(Set.of("1", "true")::contains).isEmpty()
                        && OF_SIGNING.stream().anyMatch(key -> find(key).isPresent());
        Supplier<PenstockException> incomplete = () -> new PenstockException(
                BAD_ARGUMENTS, "After the URL, s3 takes NOSIGN, a key id with its secret, or the name of a format");
        return signs
                ? new S3Access.Keys(
                        find("access_key_id").orElseThrow(incomplete),
                        find("secret_access_key").orElseThrow(incomplete),
                        find("session_token"))
                : new S3Access.Anonymous();
    }
}
