package dev.penstock.internal.format.schema;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URL of a registry, with the credentials taken out of it. It prints without them. */
record RegistryAddress(URI base, Optional<String> authorization) {
    /** Up to the last at sign, so that no part of a password that was not escaped is taken for the host or the path. */
    private static final Pattern URL = Pattern.compile("(?is)(https?://)(?:(.*)@)?([^@?#]+?)/*");

    static RegistryAddress parse(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw malformed();
        }
        try {
            URI base = new URI(parts.group(1) + parts.group(3));
            if (base.getHost() == null || base.getPort() > 0xFFFF) {
                throw malformed();
            }
            return new RegistryAddress(base, Optional.ofNullable(parts.group(2)).map(RegistryAddress::basic));
        } catch (URISyntaxException | IllegalArgumentException e) {
            // The cause quotes the text.
            throw malformed();
        }
    }

    private static String basic(String credentials) {
        String pair =
                URLDecoder.decode(credentials.replace("+", "%2B"), UTF_8) + (credentials.contains(":") ? "" : ":");
        return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private static PenstockException malformed() {
        return new PenstockException(
                BAD_ARGUMENTS,
                "This format needs format_avro_schema_registry_url, as one URL of the form"
                        + " http[s]://[user:password@]host[:port][/path]. The host can have no underscore. In the credentials, write % as %25");
    }

    @Override
    public String toString() {
        return base.toString();
    }
}
