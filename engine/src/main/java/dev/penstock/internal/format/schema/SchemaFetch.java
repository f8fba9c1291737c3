package dev.penstock.internal.format.schema;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;
import static dev.penstock.internal.error.ErrorCode.RECEIVED_ERROR_FROM_REMOTE_IO_SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Fetches one schema and those that it refers to, by the REST interface of Confluent's registry. */
final class SchemaFetch {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int SCHEMA_NOT_FOUND = 40403;
    private static final int MAXIMUM_REFERENCES = 1000;

    private final RegistryHttp http;
    private final RegistryAddress address;
    private final Set<String> named = new HashSet<>();
    private final Map<String, String> imports = new LinkedHashMap<>();
    private long length;

    SchemaFetch(RegistryHttp http, RegistryAddress address) {
        this.http = http;
        this.address = address;
    }

    RegisteredSchema byId(int id) {
        String path = "/schemas/ids/" + id;
        HttpResponse<byte[]> response = http.get(address, path);
        JsonNode body = parse(response);
        // Any other 404 may come from a wrong URL, which is no fault of the message.
        if (response.statusCode() == 404 && body.path("error_code").asInt() == SCHEMA_NOT_FOUND) {
            throw new DataException(INCORRECT_DATA, "The registry at " + address + " has no schema with the id " + id);
        }
        String text = text(path, response.statusCode(), body);
        return new RegisteredSchema(body.path("schemaType").asText("AVRO"), text, Collections.unmodifiableMap(imports));
    }

    /** Also fetches what the schema refers to. */
    private String text(String path, int status, JsonNode body) {
        if (status != 200 || !body.path("schema").isTextual()) {
            throw failure("answered GET " + path + " with status " + status + advice(status));
        }
        String text = body.path("schema").asText();
        length += text.length();
        if (length > SchemaSources.MAXIMUM_BYTES || named.size() > MAXIMUM_REFERENCES) {
            throw failure("gave a schema that is over the limit of %d MiB or %d references"
                    .formatted(SchemaSources.MAXIMUM_MEBIBYTES, MAXIMUM_REFERENCES));
        }
        body.path("references").forEach(this::follow);
        return text;
    }

    private void follow(JsonNode reference) {
        String name = reference.path("name").asText();
        if (named.add(name)) {
            String subject =
                    URLEncoder.encode(reference.path("subject").asText(), UTF_8).replace("+", "%20");
            String path = "/subjects/" + subject + "/versions/"
                    + reference.path("version").asInt() + "?deleted=true";
            HttpResponse<byte[]> response = http.get(address, path);
            imports.put(name, text(path, response.statusCode(), parse(response)));
        }
    }

    private static String advice(int status) {
        if (status == 401 || status == 403) {
            return ". Check the user and the password in format_avro_schema_registry_url";
        }
        if (status / 100 == 3) {
            return ". Redirects are not followed: put the final URL in format_avro_schema_registry_url";
        }
        return status == 200 || status == 404 ? " and no schema. Check format_avro_schema_registry_url" : "";
    }

    private static JsonNode parse(HttpResponse<byte[]> response) {
        try {
            return JSON.readTree(response.body());
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    /** The body is never shown, since a proxy may repeat the request's credentials in it. */
    private PenstockException failure(String what) {
        return new PenstockException(
                RECEIVED_ERROR_FROM_REMOTE_IO_SERVER, "The schema registry at " + address + " " + what);
    }
}
