import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Runs one statement a line in Spark, and answers with a line of JSON. Values have the form that Trino gives them. The
 * arguments are Spark's settings.
 */
public final class SparkRepl {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS 'UTC'").withZone(ZoneOffset.UTC);

    public static void main(String[] settings) throws IOException {
        SparkSession.Builder builder = SparkSession.builder();
        for (String setting : settings) {
            builder.config(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }
        try (SparkSession spark = builder.getOrCreate()) {
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(new ObjectMapper().writeValueAsString(answer(spark, line)));
            }
        }
    }

    private static Object answer(SparkSession spark, String statement) {
        try {
            return spark.sql(statement).collectAsList().stream()
                    .map(SparkRepl::plain)
                    .toList();
        } catch (Exception e) {
            e.printStackTrace();
            return Map.of("error", e.toString());
        }
    }

    private static Object plain(Object value) {
        if (value instanceof Row row) {
            return plain(row.toSeq());
        }
        if (value instanceof scala.collection.Map<?, ?> map) {
            Map<Object, Object> entries = new LinkedHashMap<>();
            CollectionConverters.asJava(map).forEach((key, element) -> entries.put(plain(key), plain(element)));
            return entries;
        }
        if (value instanceof scala.collection.Seq<?> list) {
            return CollectionConverters.asJava(list).stream()
                    .map(SparkRepl::plain)
                    .toList();
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Instant time
                ? TIME.format(time)
                : value instanceof LocalDate ? value.toString() : value;
    }
}
