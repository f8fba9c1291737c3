package dev.penstock.internal.table.file;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A URL of S3, and how requests to it are signed, as a statement gives them. */
public record S3Location(S3Url url, S3Access access) {
    /**
     * For a backup, which takes the arguments of the table function {@code s3}, except those about a file's content. After a
     * collection, a value without a name is the {@code filename}.
     *
     * @param configured the named collections of the config
     */
    public static S3Location ofBackup(
            FileFunctionCall call, Map<String, Map<String, String>> configured, QueryContext context) {
        FileArguments arguments = new FileArguments(withFilename(call), configured, context);
        if (arguments.callDescribesContent()) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS, "The S3(...) of a backup takes no format, structure or compression");
        }
        return of(arguments);
    }

    private static FileFunctionCall withFilename(FileFunctionCall call) {
        if (call.collection().isEmpty()
                || call.positional().size() != 1
                || call.named().containsKey("filename")) {
            return call;
        }
        Map<String, String> named = new HashMap<>(call.named());
        named.put("filename", call.positional().get(0));
        return new FileFunctionCall(call.kind(), call.collection(), List.of(), named, call.headers(), Optional.empty());
    }

    /** A service may resolve dots, which would lead out of a named collection's prefix. */
    public static String checkedKey(String key) {
        if (List.of(key.split("/", -1)).contains("..")) {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, "A key of S3 cannot have .. between its slashes");
        }
        return key;
    }

    static S3Location of(FileArguments arguments) {
        return new S3Location(
                S3Url.parse(arguments.location()),
                new S3Access(arguments.credentials(), arguments.find("region"), arguments.headers()));
    }
}
