package dev.penstock.internal.format.schema;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.RECEIVED_ERROR_FROM_REMOTE_IO_SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One operation on a schema registry, through Confluent's REST API. Each schema reference takes one more request. */
final class RegistryCall {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final int SCHEMA_NOT_FOUND = 40403;
    private static final int MAXIMUM_REFERENCES = 1000;

    /** The requests for a schema's references share this time. */
    private static final Duration REFERENCES_DEADLINE = Duration.ofSeconds(30);

    /** The start of a subject that names its context, as in {@code :.staging:orders-value}. */
    private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

    private record Answer(String request, int status, JsonNode body) {}

    private final BoundedHttp http;
    private final RegistryAddress address;
    private final long startNanos = System.nanoTime();
    private final Set<String> named = new HashSet<>();
    private final Map<String, String> imports = new LinkedHashMap<>();
    private long length;

    RegistryCall(BoundedHttp http, RegistryAddress address) {
        this.http = http;
        this.address = address;
    }

    RegisteredSchema schema(SchemaId id) {
        Answer answer =
                id instanceof SchemaId.Numbered numbered ? askById(numbered) : ask("/schemas/guids/" + id, null);
        // Any other 404 may come from a wrong URL, which is no fault of the message.
        if (answer.status() == 404 && answer.body().path("error_code").asInt() == SCHEMA_NOT_FOUND) {
            throw new DataException(INCORRECT_DATA, "The registry at " + address + " has no schema with the id " + id);
        }
        String text = text(answer);
        return new RegisteredSchema(
                answer.body().path("schemaType").asText("AVRO"), text, Collections.unmodifiableMap(imports));
    }

    /**
     * A producer may name its subjects in another way than after the topic. Confluent's registry then answers from the
     * default context, but other registries know no such schema until they are asked without the subject.
     */
    private Answer askById(SchemaId.Numbered id) {
        String path = "/schemas/ids/" + id.number();
        if (!id.subject().isEmpty()) {
            Answer answer = ask(path + "?subject=" + encoded(id.subject()), null);
            if (answer.status() != 404) {
                return answer;
            }
        }
        return ask(path, null);
    }

    int latestId(String subject) {
        return id(ask(versions(subject) + "/latest", null));
    }

    int register(String subject, String schema) {
        return id(ask(
                versions(subject), JSON.createObjectNode().put("schema", schema).toString()));
    }

    private int id(Answer answer) {
        if (answer.status() != 200
                || !answer.body().path("id").isInt()
                || answer.body().path("id").asInt() < 0) {
            throw statusError(answer);
        }
        return answer.body().path("id").asInt();
    }

    /** Also fetches what the schema refers to. */
    private String text(Answer answer) {
        if (answer.status() != 200 || !answer.body().path("schema").isTextual()) {
            throw statusError(answer);
        }
        String text = answer.body().path("schema").asText();
        length += text.length();
        if (length > SchemaSources.MAXIMUM_BYTES || named.size() > MAXIMUM_REFERENCES) {
            throw failure("gave a schema that is over the limit of %d MiB or %d references"
                    .formatted(SchemaSources.MAXIMUM_MEBIBYTES, MAXIMUM_REFERENCES));
        }
        Matcher context = CONTEXT.matcher(answer.body().path("subject").asText());
        String ownContext = context.lookingAt() ? context.group() : "";
        answer.body().path("references").forEach(reference -> follow(reference, ownContext));
        return text;
    }

    /** A reference that names no context lies in that of the schema that has it. */
    private void follow(JsonNode reference, String context) {
        if (System.nanoTime() - startNanos > REFERENCES_DEADLINE.toNanos()) {
            throw failure("did not give a schema's references within " + REFERENCES_DEADLINE.toSeconds() + " s");
        }
        String name = reference.path("name").asText();
        if (named.add(name)) {
            String subject = reference.path("subject").asText();
            String path = versions(CONTEXT.matcher(subject).lookingAt() ? subject : context + subject) + "/"
                    + reference.path("version").asInt();
            imports.put(name, text(ask(path + "?deleted=true", null)));
        }
    }

    private static String versions(String subject) {
        return "/subjects/" + encoded(subject) + "/versions";
    }

    private static String encoded(String subject) {
        return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    }

    /** Sends a GET, or a POST if there is a body to post. */
    private Answer ask(String path, @Nullable String posted) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address.base() + path))
                .header("Accept", CONTENT_TYPE + ", application/json");
        if (posted != null) {
            request.header("Content-Type", CONTENT_TYPE).POST(HttpRequest.BodyPublishers.ofString(posted));
        }
        address.authorization().ifPresent(value -> request.header("Authorization", value));
        HttpResponse<byte[]> response = http.send(request.build(), "schema registry at " + address);
        JsonNode body;
        try {
            body = JSON.readTree(response.body());
        } catch (IOException e) {
            body = MissingNode.getInstance();
        }
        return new Answer(response.request().method() + " " + path, response.statusCode(), body);
    }

    /** The body is never shown, since a proxy may repeat the request's credentials in it. */
    private PenstockException statusError(Answer answer) {
        String advice = switch (answer.status()) {
            case 200, 404 -> " and no schema. Check format_avro_schema_registry_url, and that the registry has it";
            case 301, 302, 303, 307, 308 ->
                ". Redirects are not followed: put the final URL in format_avro_schema_registry_url";
            case 401, 403 -> ". Check the user and the password in format_avro_schema_registry_url";
            case 409 -> ". The columns are not compatible with the subject's earlier schemas";
            case 422 -> ". Give the columns and the elements of tuples and Enums names that Avro allows";
            default -> "";
        };
        return failure("answered " + answer.request() + " with status " + answer.status() + advice);
    }

    private PenstockException failure(String what) {
        return new PenstockException(
                RECEIVED_ERROR_FROM_REMOTE_IO_SERVER, "The schema registry at " + address + " " + what);
    }
}
