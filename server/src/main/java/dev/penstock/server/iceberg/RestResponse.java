package dev.penstock.server.iceberg;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.PenstockException;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** An answer of the catalog. */
public record RestResponse(int status, String json) {
    static final RestResponse NO_CONTENT = new RestResponse(HttpStatus.NO_CONTENT_204, "");

    private static final ObjectMapper JSON = new ObjectMapper();

    public static RestResponse of(int status, Map<String, ?> fields) {
        return new RestResponse(status, JSON.valueToTree(fields).toString());
    }

    /** An error in the form of Iceberg's specification. Clients choose their exception by its status and its type. */
    public static RestResponse of(PenstockException error) {
        return switch (error.errorCode()) {
            case REQUIRED_PASSWORD, AUTHENTICATION_FAILED ->
                error(HttpStatus.UNAUTHORIZED_401, "NotAuthorizedException", error);
            case ACCESS_DENIED, READONLY -> error(HttpStatus.FORBIDDEN_403, "ForbiddenException", error);
            case UNKNOWN_DATABASE -> error(HttpStatus.NOT_FOUND_404, "NoSuchNamespaceException", error);
            case UNKNOWN_TABLE -> error(HttpStatus.NOT_FOUND_404, "NoSuchTableException", error);
            case TOO_MANY_SIMULTANEOUS_QUERIES -> error(HttpStatus.TOO_MANY_REQUESTS_429, "SlowDownException", error);
            default ->
                switch (error.kind()) {
                    case USER -> error(HttpStatus.BAD_REQUEST_400, "BadRequestException", error);
                    case DATA, INTERNAL ->
                        error(HttpStatus.INTERNAL_SERVER_ERROR_500, "ServiceFailureException", error);
                    case OUTAGE, TRANSIENT, INTERRUPTED ->
                        error(HttpStatus.SERVICE_UNAVAILABLE_503, "ServiceUnavailableException", error);
                };
        };
    }

    static RestResponse error(int status, String type, PenstockException error) {
        return of(status, Map.of("error", Map.of("message", message(error), "type", type, "code", status)));
    }

    public static String message(PenstockException error) {
        return "%s. (%s)".formatted(error.getMessage(), error.errorCode());
    }
}
