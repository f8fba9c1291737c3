package dev.penstock.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** The kinds of message. Each is a function of its number and of a seeded generator. */
public enum Messages {
    /** Narrow JSON, about 100 bytes. */
    EVENTS {
        @Override
        public byte[] make(long number, SplittableRandom random) {
            return ("{\"event_id\":\"" + hex(random) + "-" + number + "\",\"event_type\":\"" + pick(EVENT_TYPES, random)
                            + "\",\"user_id\":" + random.nextInt(1_000_000) + ",\"ts\":\"" + time(number / 200) + "\"}")
                    .getBytes(UTF_8);
        }
    },

    /** Wide JSON, about 430 bytes, with a map, an array, escapes and keys that no column takes. */
    REQUESTS {
        @Override
        public byte[] make(long number, SplittableRandom random) {
            return ("{\"ts\":" + (FIRST_SECOND + number / 40)
                            + ",\"host\":\"edge-" + random.nextInt(40) + ".example.com\""
                            + ",\"method\":\"" + pick(List.of("GET", "GET", "GET", "POST", "PUT"), random)
                            + "\",\"url\":\"/api/v2/items/" + random.nextInt(50_000) + "?ref="
                            + Integer.toUnsignedString(random.nextInt(), 36)
                            + "\",\"status\":" + pick(List.of(200, 200, 200, 200, 304, 404, 500), random)
                            + ",\"bytes\":" + random.nextInt(200_000)
                            + ",\"seconds\":" + BigDecimal.valueOf(random.nextInt(40_000), 4)
                            + ",\"client_ip\":\"198.51.100." + random.nextInt(256)
                            + "\",\"agent\":\"" + pick(AGENTS, random)
                            + "\",\"note\":\"" + (number % 50 == 0 ? "said \\\"déjà vu\\\"\\n" : "")
                            + "\",\"tags\":[\"web\",\"" + pick(List.of("blue", "green"), random)
                            + "\"],\"labels\":{\"region\":\"" + pick(List.of("eu", "us", "ap"), random)
                            + "\",\"tier\":\"" + pick(List.of("free", "paid"), random)
                            + "\"},\"trace\":{\"id\":\"" + hex(random) + hex(random) + "\",\"sampled\":"
                            + (number % 2 == 0) + "}}")
                    .getBytes(UTF_8);
        }
    },

    /** Page views, with the time, the address and the URL as text for a view to take apart. */
    PAGE_VIEWS {
        @Override
        public byte[] make(long number, SplittableRandom random) {
            return ("{\"user\":" + random.nextInt(300_000)
                            + ",\"at\":\"" + Instant.ofEpochSecond(FIRST_SECOND).plusMillis(number * 90)
                            + "\",\"ip\":\"10." + random.nextInt(256) + "." + random.nextInt(256) + "."
                            + random.nextInt(256)
                            + "\",\"url\":\"https://"
                            + pick(List.of("shop.example.com", "www.example.org", "help.example.net"), random)
                            + "/" + pick(List.of("cart", "items", "users", "search"), random) + "/"
                            + random.nextInt(500)
                            + "?utm_source=s" + random.nextInt(9)
                            + "\",\"agent\":\"" + pick(AGENTS, random) + "\",\"millis\":" + random.nextInt(4000) + "}")
                    .getBytes(UTF_8);
        }
    },
    /** An exchange's trades, with prices and sizes as text. A few of the 220 commodities are in no dictionary. */
    TRADES {
        @Override
        public byte[] make(long number, SplittableRandom random) {
            return ("{\"id\":\"" + new UUID(random.nextLong(), random.nextLong())
                            + "\",\"pair\":\"C" + random.nextInt(220) + "-" + pick(List.of("USD", "EUR", "JPY"), random)
                            + "\",\"micros\":" + (FIRST_SECOND * 1_000_000 + number * 9973)
                            + ",\"price\":\"" + BigDecimal.valueOf(1_000_000 + random.nextInt(90_000), 4)
                            + "\",\"size\":\"" + BigDecimal.valueOf(1 + random.nextInt(50_000), 2)
                            + "\",\"flags\":\"" + pick(List.of("B", "S", "BM", "SM"), random)
                            + "\",\"account\":" + random.nextInt(80_000) + "}")
                    .getBytes(UTF_8);
        }
    },
    /** The events as Avro, framed for a schema registry. */
    AVRO {
        @Override
        public byte[] make(long number, SplittableRandom random) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            bytes.writeBytes(new byte[] {0, 0, 0, 0, 1});
            BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            try {
                encoder.writeString(hex(random) + "-" + number);
                encoder.writeString(pick(EVENT_TYPES, random));
                encoder.writeLong(random.nextInt(1_000_000));
                encoder.writeInt((int) (FIRST_SECOND + number / 200));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return bytes.toByteArray();
        }
    },

    /** Changes to a million orders. The keys come in any order, with spaces, and some are missing or null. */
    ORDERS {
        @Override
        public byte[] make(long number, SplittableRandom random) {
            List<String> members = new ArrayList<>(List.of(
                    "\"order_id\": \"order-" + Long.toHexString(random.nextInt(1_000_000) * 2_654_435_761L) + "\"",
                    "\"version\": " + number,
                    "\"customer\": \"" + new UUID(random.nextInt(100_000) * 0x9E3779B97F4A7C15L, 7) + "\"",
                    "\"amount\": " + BigDecimal.valueOf(random.nextInt(100_000), 2),
                    "\"coupon\": " + (random.nextInt(4) == 0 ? "\"SAVE" + random.nextInt(50) + "\"" : "null"),
                    "\"updated\": \"" + time(number / 100) + "." + (100 + random.nextInt(900)) + "\""));
            if (random.nextInt(10) > 0) {
                members.add("\"state\": \"" + pick(List.of("new", "paid", "sent", "done"), random) + "\"");
            }
            for (int i = members.size() - 1; i > 0; i--) {
                Collections.swap(members, i, random.nextInt(i + 1));
            }
            return ("{ " + String.join(", ", members) + " }").getBytes(UTF_8);
        }
    };

    public static final String AVRO_SCHEMA = """
            {"type":"record","name":"Event","fields":[{"name":"event_id","type":"string"},\
            {"name":"event_type","type":"string"},{"name":"user_id","type":"long"},{"name":"ts","type":"int"}]}""";

    private static final long FIRST_SECOND = 1_772_323_200;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").withZone(ZoneOffset.UTC);
    private static final List<String> EVENT_TYPES =
            List.of("view", "click", "scroll", "search", "cart", "purchase", "login", "logout");
    private static final List<String> AGENTS = List.of(
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36",
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Mobile/15E148",
            "curl/8.9.1");

    public abstract byte[] make(long number, SplittableRandom random);

    private static <T> T pick(List<T> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String hex(SplittableRandom random) {
        return Integer.toHexString(random.nextInt());
    }

    private static String time(long second) {
        return TIME.format(Instant.ofEpochSecond(FIRST_SECOND + second));
    }
}
