package dev.penstock.internal.format.schema;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** Requests to registries. */
final class RegistryHttp {
    private static final String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";

    private final BoundedHttp http = new BoundedHttp();

    /** A GET, unless there is something to post. */
    HttpResponse<byte[]> send(RegistryAddress address, String path, @Nullable String posted) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address.base() + path))
                .header("Accept", CONTENT_TYPE + ", application/json");
        if (posted != null) {
            request.header("Content-Type", CONTENT_TYPE).POST(HttpRequest.BodyPublishers.ofString(posted));
        }
        address.authorization().ifPresent(value -> request.header("Authorization", value));
        return http.send(request.build(), "schema registry at " + address);
    }
}
