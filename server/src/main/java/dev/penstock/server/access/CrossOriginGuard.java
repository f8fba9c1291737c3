package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;

/**
 * Refuses requests that a web page of another origin makes a browser send (CSRF and DNS rebinding). Such a page can
 * reach loopback, and the browser adds any credentials that it remembers. Clients other than browsers send no Origin,
 * Referer or Sec-Fetch header, so they pass.
 */
public final class CrossOriginGuard {
    /**
     * The host names to which browsers send Sec-Fetch-Site without TLS. 0.0.0.0 is left out: it reaches loopback too,
     * but browsers do not send the header to it.
     */
    private static final Pattern LOOPBACK = Pattern.compile("(.+\\.)?localhost|127(\\.[0-9]{1,3}){3}|\\[::1]");

    private static final Set<String> OWN_SITES = Set.of("same-origin", "none");

    private final AccessConfig config;
    private final boolean onLoopback;

    public CrossOriginGuard(AccessConfig config, InetAddress listenAddress) {
        this.config = config;
        this.onLoopback = listenAddress.isLoopbackAddress();
    }

    /**
     * Throws if a page of another origin sent the request. A {@code linkable} request changes nothing and returns no
     * data, so a link on any page may lead to it.
     */
    public void check(HttpFields headers, boolean secure, boolean linkable) {
        String authority = lowerCase(headers, "Host");
        requireOwnHost(authority.replaceFirst(":[0-9]*$", ""));
        String origin = lowerCase(headers, "Origin");
        String site = lowerCase(headers, "Sec-Fetch-Site");
        boolean followsLink = linkable && lowerCase(headers, "Sec-Fetch-Dest").equals("document");
        if (config.allowedOrigins().contains(origin)) {
            return;
        }
        // A proxy in front may have ended the TLS.
        boolean own = origin.equals("https://" + authority) || (!secure && origin.equals("http://" + authority));
        if (!origin.isEmpty() && !own) {
            throw new PenstockException(
                    ACCESS_DENIED,
                    "A web page at %s cannot use this server. If that is a proxy of yours, add it to allowed_origins in the config"
                            .formatted(SqlQuoting.string(origin)));
        }
        // Where a browser sends no Sec-Fetch-Site, the Referer may still give the page away.
        String referrer = lowerCase(headers, "Referer").replaceFirst("^([a-z]+://[^/]*).*", "$1");
        boolean foreign = site.isEmpty()
                ? !referrer.isEmpty()
                        && !referrer.endsWith("://" + authority)
                        && !config.allowedOrigins().contains(referrer)
                        && !linkable
                : !OWN_SITES.contains(site) && !followsLink;
        if (foreign) {
            throw new PenstockException(
                    ACCESS_DENIED, "A web page of another origin cannot use this server. Open the address yourself");
        }
    }

    /**
     * Guards against DNS rebinding: a page can point its own host name at loopback, and then has the server's origin. A
     * server beyond loopback needs no such check, since every user there has a password.
     */
    private void requireOwnHost(String host) {
        if (onLoopback
                && !host.isEmpty()
                && !LOOPBACK.matcher(host).matches()
                && !host.equalsIgnoreCase(config.listenHost())
                && !config.allowedHosts().contains(host)) {
            throw new PenstockException(
                    ACCESS_DENIED,
                    "This server is on loopback, and does not answer to the name %s. Call it localhost, or add the name to allowed_hosts in the config"
                            .formatted(SqlQuoting.string(host)));
        }
    }

    private static String lowerCase(HttpFields headers, String name) {
        return String.join(",", headers.getValuesList(name)).toLowerCase(Locale.ROOT);
    }
}
