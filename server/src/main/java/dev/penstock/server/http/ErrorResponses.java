package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static dev.penstock.spi.ErrorCode.THERE_IS_NO_COLUMN;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.TOO_BIG_AST;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;
import static dev.penstock.spi.ErrorCode.UNKNOWN_DATABASE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_DATABASE_ENGINE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_EXCEPTION;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FORMAT;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FUNCTION;
import static dev.penstock.spi.ErrorCode.UNKNOWN_IDENTIFIER;
import static dev.penstock.spi.ErrorCode.UNKNOWN_SETTING;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STORAGE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_TYPE;
import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.ReleaseVersion;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;

/** Errors in the shapes that ClickHouse's clients parse. */
final class ErrorResponses {
    private ErrorResponses() {}

    static String text(PenstockException error) {
        return "Code: %s. DB::Exception: %s. (%s) (version %s)\n"
                .formatted(error.errorCode().number(), error.getMessage(), error.errorCode(), ReleaseVersion.FULL);
    }

    /**
     * The text appended to a result that an error cut short. The random tag, which is also in a header, lets clients
     * tell it from rows that look the same.
     */
    static String marker(PenstockException error, String tag) {
        String text = text(error);
        return "\r\n__exception__\r\n%s\r\n%s%s %s\r\n__exception__\r\n"
                .formatted(tag, text, text.getBytes(UTF_8).length, tag);
    }

    static int status(ErrorCode code) {
        return switch (code) {
            case BAD_ARGUMENTS,
                    DUPLICATE_COLUMN,
                    ILLEGAL_COLUMN,
                    INCORRECT_DATA,
                    SYNTAX_ERROR,
                    THERE_IS_NO_COLUMN,
                    TOO_BIG_AST,
                    TYPE_MISMATCH,
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE -> HttpStatus.BAD_REQUEST_400;
            case REQUIRED_PASSWORD -> HttpStatus.UNAUTHORIZED_401;
            case AUTHENTICATION_FAILED -> HttpStatus.FORBIDDEN_403;
            case UNKNOWN_DATABASE,
                    UNKNOWN_DATABASE_ENGINE,
                    UNKNOWN_FORMAT,
                    UNKNOWN_FUNCTION,
                    UNKNOWN_IDENTIFIER,
                    UNKNOWN_SETTING,
                    UNKNOWN_STORAGE,
                    UNKNOWN_TABLE,
                    UNKNOWN_TYPE -> HttpStatus.NOT_FOUND_404;
            case TIMEOUT_EXCEEDED -> HttpStatus.REQUEST_TIMEOUT_408;
            case NOT_IMPLEMENTED -> HttpStatus.NOT_IMPLEMENTED_501;
            default ->
                code.name().startsWith("CANNOT_PARSE_")
                        ? HttpStatus.BAD_REQUEST_400
                        : HttpStatus.INTERNAL_SERVER_ERROR_500;
        };
    }

    /**
     * Answers in ClickHouse's form the requests that Jetty refuses by itself. Jetty's own error page is HTML, and
     * repeats the URL with any password in it.
     */
    static boolean answerForJetty(Request request, Response response, Callback callback) {
        Object reason = request.getAttribute(ErrorHandler.ERROR_MESSAGE);
        PenstockException error = switch (response.getStatus()) {
            case HttpStatus.SERVICE_UNAVAILABLE_503 -> new PenstockException(ABORTED, "The server is stopping");
            case HttpStatus.URI_TOO_LONG_414, HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE_431 ->
                new PenstockException(
                        BAD_ARGUMENTS, "The URL and the headers exceed 1 MiB. Send the statement in the body");
            case HttpStatus.INTERNAL_SERVER_ERROR_500 ->
                new PenstockException(UNKNOWN_EXCEPTION, String.valueOf(reason));
            default -> new PenstockException(BAD_ARGUMENTS, "The request is not valid HTTP: " + reason);
        };
        response.getHeaders()
                .put(HttpHeader.CONTENT_TYPE, "text/plain; charset=UTF-8")
                .put(ClickHouseHeaders.EXCEPTION_CODE, error.errorCode().number());
        Content.Sink.write(response, true, text(error), callback);
        return true;
    }
}
