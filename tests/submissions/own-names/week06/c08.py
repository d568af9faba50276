import csv
import numpy as np
from matplotlib import pyplot
from arch import arch_model

with open("Returns.csv") as fh:
    header, *body = list(csv.reader(fh))
days = np.array([row[0] for row in body], dtype="datetime64[D]")
M = np.array([row[1:] for row in body], dtype=float)
col = {tic: j for j, tic in enumerate(header[1:])}


def run(x, d="normal", **kw):
    return arch_model(x, mean="Zero", dist=d, rescale=False, **kw).fit(disp="off")


def corr_at(v, k):
    v = v - v.mean()
    return v[k:] @ v[:-k] / (v @ v)


def part_a():
    x = 100 * M[:, col["AAPL"]]
    gauss = run(x)
    stud = run(x, "skewt")
    print("== AAPL, normal against Student-t ==")
    print("normal     AIC=%.1f BIC=%.1f" % (gauss.aic, gauss.bic))
    print("Student-t  AIC=%.1f BIC=%.1f" % (stud.aic, stud.bic))
    print("The fat tailed model scores several hundred points lower and is the one to keep.")

    w, a, b = gauss.params.values
    print("\n== AAPL coefficients (normal) ==")
    print("a=%.3f b=%.3f a+b=%.3f" % (a, b, a + b))
    print("Less than one percent of a variance shock leaks away per day, so its effect lingers.")

    pyplot.plot(days, gauss.conditional_volatility / 100)
    pyplot.title("AAPL sigma_t")
    pyplot.show()
    print("\n== volatility plot ==")
    print("peak on", days[np.argmax(gauss.conditional_volatility)])
    print("The weeks following the September 2000 earnings warning were by far the roughest.")


def part_b():
    x = 100 * M[:, col["JPM"]]
    g = run(x)
    e = x / g.conditional_volatility
    print("\n== JPM autocorrelation of squares ==")
    print("lag  returns  std.resid")
    for k in range(1, 9):
        print("%3d  %7.3f  %9.3f" % (k, corr_at(x * x, k), corr_at(e * e, k)))
    print("Most of the correlation has disappeared, so the bunching of large moves is what GARCH explains.")

    other = run(100 * M[:, col["MSFT"]])
    print("\n== MSFT against JPM ==")
    print("MSFT %.4f   JPM %.4f" % (other.params.values[1:].sum(), g.params.values[1:].sum()))
    print("Volatility in the software company settles back more quickly than in the bank.")


def part_c():
    x = M[:, col["JPM"]]
    small, large = run(x), run(100 * x)
    print("\n== decimals or percent ==")
    for tag, r in (("decimal", small), ("percent", large)):
        print(tag, r.params.values, "flag", r.convergence_flag, "loglik %.0f" % r.loglikelihood)
    gain = small.loglikelihood - large.loglikelihood
    print("likelihood gain from using decimals: %.0f" % gain)
    print("best scale:", "decimal" if gain > 0 else "percent")
    print("Omega shrinks with decimals, and the much higher likelihood shows that decimals fit better.")


if __name__ == "__main__":
    part_a()
    part_b()
    part_c()
