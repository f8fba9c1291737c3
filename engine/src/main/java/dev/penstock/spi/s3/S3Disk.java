package dev.penstock.spi.s3;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A place for parts in a bucket.
 *
 * @param url its key is the prefix of all the disk's objects, and is empty or ends with a slash
 */
public record S3Disk(String name, S3Url url, S3Access access) {
    /** The parameters that the config and {@code disk(...)} share, with ClickHouse's names. */
    public static final List<String> PARAMETERS = List.of(
            "type",
            "object_storage_type",
            "metadata_type",
            "endpoint",
            "region",
            "access_key_id",
            "secret_access_key",
            "no_sign_request",
            "use_environment_credentials");

    public static S3Disk of(String name, Map<String, String> parameters) {
        String type = parameters.getOrDefault("type", "");
        boolean isS3 = type.equals("s3")
                || (type.equals("object_storage") && "s3".equals(parameters.get("object_storage_type")));
        if (!isS3 || !parameters.getOrDefault("metadata_type", "local").equals("local")) {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "A disk is supported only with type = s3 and no metadata_type. Each is cached, so it needs no disk of type cache");
        }
        S3Url url = S3Url.parse(parameters.getOrDefault("endpoint", ""));
        if (!url.key().matches("([\\w.=-]+/)*") || ("/" + url.key()).matches(".*/\\.\\.?/.*")) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "After its bucket, a disk's endpoint takes only names of letters, digits and _ . = -, each with a slash at its end");
        }
        Optional<String> region = Optional.ofNullable(parameters.get("region"));
        if (!region.orElse("auto").matches("[\\w-]+")) {
            throw new PenstockException(BAD_ARGUMENTS, "A disk's region must be a name such as eu-west-1");
        }
        return new S3Disk(name, url, new S3Access(credentials(parameters), region, Map.of()));
    }

    private static S3Access.Credentials credentials(Map<String, String> parameters) {
        String id = parameters.getOrDefault("access_key_id", "");
        String secret = parameters.getOrDefault("secret_access_key", "");
        boolean hasKeys = !id.isEmpty() && !secret.isEmpty();
        boolean isAnonymous = isSet("no_sign_request", parameters);
        boolean usesEnvironment = isSet("use_environment_credentials", parameters);
        if (id.isEmpty() != secret.isEmpty()
                || Stream.of(hasKeys, isAnonymous, usesEnvironment)
                                .filter(given -> given)
                                .count()
                        > 1) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A disk takes one of these at most: access_key_id with secret_access_key, no_sign_request, and use_environment_credentials");
        }
        if (hasKeys) {
            return new S3Access.Keys(id, secret, Optional.empty());
        }
        return usesEnvironment ? new S3Access.Environment() : new S3Access.Anonymous();
    }

    public static boolean isSet(String flag, Map<String, String> parameters) {
        return switch (parameters.getOrDefault(flag, "0")) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw new PenstockException(BAD_ARGUMENTS, flag + " must be true or false");
        };
    }
}
