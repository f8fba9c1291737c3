package dev.penstock.internal.table.file;

import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A URL of S3, and how requests to it are signed, as a statement gives them. */
public record S3Location(S3Url url, S3Access access) {
    /**
     * For a statement that takes the arguments of the table function {@code s3}.
     *
     * @param configured the named collections of the config
     */
    public static S3Location of(
            Optional<String> collection,
            Map<String, String> named,
            Map<String, Map<String, String>> configured,
            QueryContext context) {
        FileFunctionCall call = new FileFunctionCall(
                FileFunctionCall.Kind.S3, collection, List.of(), named, Map.of(), Optional.empty());
        return of(new FileArguments(call, configured, context));
    }

    static S3Location of(FileArguments arguments) {
        return new S3Location(
                S3Url.parse(arguments.location()),
                new S3Access(arguments.credentials(), arguments.find("region"), arguments.headers()));
    }
}
