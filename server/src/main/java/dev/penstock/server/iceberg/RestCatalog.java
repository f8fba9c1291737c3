package dev.penstock.server.iceberg;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.READONLY;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.User;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import dev.penstock.spi.iceberg.IcebergTables;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;

/** The endpoints of Iceberg's REST catalog that read. A database is a namespace. */
public final class RestCatalog {
    public static final String ROOT = "/iceberg";

    private static final String NAMESPACES = "/namespaces";
    private static final String NAMESPACE = NAMESPACES + "/{namespace}";
    private static final String TABLE = NAMESPACE + "/tables/{table}";

    /** Parts the levels of a nested namespace. Spark asks for such a one before it tries a metadata table. */
    private static final String LEVEL_SEPARATOR = "\u001f";

    private record Call(User user, Matcher path, Optional<String> parent) {
        String namespace() {
            return URLDecoder.decode(path.group("namespace"), UTF_8);
        }

        String table() {
            if (namespace().contains(LEVEL_SEPARATOR)) {
                throw new PenstockException(UNKNOWN_TABLE, "A namespace is a database, so none is nested");
            }
            return URLDecoder.decode(path.group("table"), UTF_8);
        }
    }

    private record Endpoint(String method, String template, Pattern path, Function<Call, RestResponse> answer) {
        Endpoint(String method, String template, Function<Call, RestResponse> answer) {
            this(
                    method,
                    template,
                    Pattern.compile(ROOT + "/v1" + template.replaceAll("\\{(\\w+)}", "(?<$1>[^/]+)")),
                    answer);
        }
    }

    private final IcebergTables tables;
    private final Endpoint config = new Endpoint("GET", "/config", call -> config());
    private final List<Endpoint> endpoints = List.of(
            new Endpoint("GET", NAMESPACES, this::listNamespaces),
            new Endpoint("GET", NAMESPACE, this::loadNamespace),
            new Endpoint("HEAD", NAMESPACE, this::namespaceExists),
            new Endpoint("GET", NAMESPACE + "/tables", this::listTables),
            new Endpoint("GET", TABLE, this::loadTable),
            new Endpoint("HEAD", TABLE, this::tableExists),
            // Readers report each scan. Nothing is kept of that, but a refusal would fill their logs.
            new Endpoint("POST", TABLE + "/metrics", call -> RestResponse.NO_CONTENT));

    /** A writer only saves work, so it may be forgotten at any time. */
    private final Map<UUID, MetadataWriter> writers = CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofHours(1))
            .softValues()
            .<UUID, MetadataWriter>build()
            .asMap();

    public RestCatalog(IcebergTables tables) {
        this.tables = tables;
    }

    /**
     * Answers a request of a user who has signed in.
     *
     * @param path as it was sent, with its escapes
     * @param parent the URL parameter of that name
     */
    public RestResponse answer(User user, String method, String path, Optional<String> parent) {
        for (Endpoint endpoint : Iterables.concat(List.of(config), endpoints)) {
            Matcher match = endpoint.path().matcher(path);
            if (endpoint.method().equals(method) && match.matches()) {
                return endpoint.answer().apply(new Call(user, match, parent));
            }
        }
        if (!method.equals("GET") && !method.equals("HEAD")) {
            throw new PenstockException(
                    READONLY, "Penstock's Iceberg catalog is read-only. Change tables and rows with Penstock's SQL");
        }
        return RestResponse.error(
                HttpStatus.NOT_FOUND_404,
                "NotFoundException",
                new PenstockException(
                        BAD_ARGUMENTS,
                        "The Iceberg catalog has nothing at %s. A client's URI ends with %s".formatted(path, ROOT)));
    }

    private RestResponse config() {
        List<String> offered = endpoints.stream()
                .map(endpoint -> endpoint.method() + " /v1/{prefix}" + endpoint.template())
                .toList();
        return ok(Map.of("defaults", Map.of(), "overrides", Map.of(), "endpoints", offered));
    }

    private RestResponse listNamespaces(Call call) {
        call.parent().ifPresent(parent -> requireDatabase(call.user(), parent));
        List<String> names = call.parent().isPresent() ? List.of() : tables.databases(call.user());
        return ok(Map.of("namespaces", names.stream().map(List::of).toList()));
    }

    private RestResponse loadNamespace(Call call) {
        requireDatabase(call.user(), call.namespace());
        return ok(Map.of("namespace", List.of(call.namespace()), "properties", Map.of()));
    }

    private RestResponse namespaceExists(Call call) {
        requireDatabase(call.user(), call.namespace());
        return RestResponse.NO_CONTENT;
    }

    private void requireDatabase(User user, String name) {
        if (!tables.databases(user).contains(name)) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "Database %s does not exist, or %s may not see it".formatted(SqlQuoting.name(name), user.name()));
        }
    }

    private RestResponse listTables(Call call) {
        requireDatabase(call.user(), call.namespace());
        return ok(Map.of(
                "identifiers",
                tables.tables(call.user(), call.namespace()).stream()
                        .map(name -> Map.of("namespace", List.of(call.namespace()), "name", name))
                        .toList()));
    }

    private RestResponse tableExists(Call call) {
        tables.require(call.user(), call.namespace(), call.table());
        return RestResponse.NO_CONTENT;
    }

    /** The answer has no settings of the storage. Readers bring their own address and keys. */
    private RestResponse loadTable(Call call) {
        IcebergSnapshot snapshot = tables.load(call.user(), call.namespace(), call.table());
        MetadataWriter.MetadataFile metadata = writers.computeIfAbsent(snapshot.table(), unused -> new MetadataWriter())
                .write(snapshot);
        return ok(Map.of("metadata-location", metadata.location(), "metadata", new RawValue(metadata.json())));
    }

    private static RestResponse ok(Map<String, ?> fields) {
        return RestResponse.of(HttpStatus.OK_200, fields);
    }
}
