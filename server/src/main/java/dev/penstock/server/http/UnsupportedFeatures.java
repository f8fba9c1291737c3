package dev.penstock.server.http;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.error.PenstockException;
import java.util.List;
import java.util.Locale;

/** The parts of ClickHouse's interface that Penstock lacks. Ignoring one would misread a request or its answer. */
final class UnsupportedFeatures {
    private static final List<String> FLAGS = List.of("compress", "decompress", "stacktrace");
    private static final List<String> VALUES = List.of("quota_key", "role");

    private UnsupportedFeatures() {}

    /** Takes their parameters out, since one that is switched off is no setting either. */
    static void refuse(Parameters parameters) {
        for (String name : FLAGS) {
            if (parameters.takeFlag(name)) {
                throw PenstockException.unsupported("Parameter " + name + "=1");
            }
        }
        for (String name : VALUES) {
            if (parameters.take(name).isPresent()) {
                throw PenstockException.unsupported("Parameter " + name);
            }
        }
        if (parameters.takeNumber("client_protocol_version", 0, Long.MAX_VALUE, BAD_ARGUMENTS) > 0) {
            throw PenstockException.unsupported("Parameter client_protocol_version");
        }
        String encoding = parameters.header("Content-Encoding").orElse("identity");
        if (!encoding.equalsIgnoreCase("identity")) {
            throw PenstockException.unsupported("Content-Encoding " + encoding);
        }
        if (parameters
                .header("Content-Type")
                .orElse("")
                .toLowerCase(Locale.ROOT)
                .startsWith("multipart/")) {
            throw PenstockException.unsupported("A multipart body");
        }
    }
}
