package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.net.InetAddresses;
import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.InetAddressSet;

/** The proxies whose X-Forwarded-For is believed. From anyone else the header would let a guesser choose its address. */
public final class TrustedProxies {
    public static final TrustedProxies NONE = new TrustedProxies(List.of());

    /** An address, which some proxies write with its port. */
    private static final Pattern HOP = Pattern.compile("\\[(.+)](?::[0-9]+)?|([0-9.]+):[0-9]+|(.*)");

    private final InetAddressSet addresses = new InetAddressSet();

    /** Each is an address or a block in CIDR notation. */
    public TrustedProxies(List<String> blocks) {
        for (String block : blocks) {
            try {
                // Jetty would look a name up.
                InetAddress unused = InetAddresses.forString(block.replaceFirst("/[0-9]{1,3}$", ""));
                addresses.add(block);
            } catch (IllegalArgumentException e) {
                throw new PenstockException(
                        INVALID_CONFIG_PARAMETER,
                        "trusted_proxies cannot hold %s: expected an address, or a block such as 10.0.0.0/8"
                                .formatted(SqlQuoting.string(block)),
                        e);
            }
        }
    }

    /** Each proxy appends the address that called it, so the hops are believed from the last back to the first stranger. */
    public InetAddress client(InetAddress peer, List<String> forwardedFor) {
        InetAddress client = peer;
        if (addresses.test(peer)) {
            for (String hop :
                    Lists.reverse(Splitter.on(',').trimResults().splitToList(String.join(",", forwardedFor)))) {
                String address = HOP.matcher(hop).replaceFirst("$1$2$3");
                if (!addresses.test(client) || !InetAddresses.isInetAddress(address) || address.contains("%")) {
                    break;
                }
                client = InetAddresses.forString(address);
            }
        }
        return client;
    }
}
