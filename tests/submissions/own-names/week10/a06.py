"""
FM week 10. I hold $1000 of the stock so everything is in dollars of loss.
First time using python, I mostly used lists because I understand them.
"""
import csv
import math
import time
import numpy
import matplotlib.pyplot as pl
from scipy.stats import chi2
from arch import arch_model

mcd = []
jpm = []
f = open("Returns.csv")
for row in csv.DictReader(f):
    mcd.append(-1000 * float(row["MCD"]))
    jpm.append(-1000 * float(row["JPM"]))
f.close()
mcd = mcd[-5000:]   # these are LOSSES, positive = bad day
jpm = jpm[-5000:]
Z = 2.3263478740


def hist(loss, days):
    answer = []
    for i in range(1000, 5000):
        past = sorted(loss[i - days:i], reverse=True)
        answer.append(past[days // 100 - 1])
    return answer


def smooth(loss, decay):
    answer = []
    s = loss[0] ** 2
    for i in range(1, 5000):
        s = decay * s + (1 - decay) * loss[i - 1] ** 2
        if i >= 1000:
            answer.append(Z * math.sqrt(s))
    return answer


def garch(loss, gap):
    answer = []
    for i in range(1000, 5000):
        if (i - 1000) % gap == 0:
            # dollars / 10 = percent
            m = arch_model(numpy.array(loss[i - 1000:i]) / 10, mean="Zero").fit(disp="off")
            w, a, b = m.params
            s = m.conditional_volatility[-1] ** 2
        s = w + a * (loss[i - 1] / 10) ** 2 + b * s
        answer.append(10 * Z * math.sqrt(s))
    return answer


def check(name, loss, limit):
    over = []
    for i in range(4000):
        if loss[1000 + i] > limit[i]:
            over.append(1)
        else:
            over.append(0)
    x = sum(over)
    lr = 2 * (x * math.log(x / 40) + (4000 - x) * math.log((4000 - x) / 3960))
    print(f"{name}: {x} violations, rate {x / 4000:.3%}, ratio {x / 40:.3f}, LR {lr:.3f}, p {chi2.sf(lr, 1):.4f}")
    return over


A = hist(mcd, 1000)
B = smooth(mcd, 0.94)
C = garch(mcd, 4000)
overA = check("MCD hist", mcd, A)
overB = check("MCD ewma", mcd, B)
overC = check("MCD garch", mcd, C)

pl.plot(mcd[1000:], color="lightgray")
pl.plot(A)
pl.plot(B)
pl.plot(C)
pl.legend(["daily loss $", "hist", "ewma", "garch"])
pl.show()

print()
print("PROBLEM 1")
check("JPM hist", jpm, hist(jpm, 1000))
check("JPM ewma", jpm, smooth(jpm, 0.94))
check("JPM garch", jpm, garch(jpm, 4000))
print("JPM gets 1, 7 and 18 more violations than MCD did.")

print("PROBLEM 2")
print("Hist has ratio 0.95 so it sets aside slightly more than needed (too much risk forecast).")
print("Ewma 1.95 and garch 1.275 get beaten too often so they forecast too little.")

print("PROBLEM 3")
print("Null: in the long run my loss beats the limit on 1 percent of days. Alternative: on some different share of days.")

print("PROBLEM 4")
check("MCD hist 500", mcd, hist(mcd, 500))
print("Four extra violations. The limit is now the 5th biggest loss rather than the 10th,")
print("so a handful of days can move it and it follows recent conditions more closely.")

print("PROBLEM 5")
check("decay 0.90", mcd, smooth(mcd, 0.90))
check("decay 0.97", mcd, smooth(mcd, 0.97))
print("With 0.90 the limit shoots up after a loss and then sinks again too early.")
print("With 0.97 it takes longer to rise but stays up, which gave fewer violations.")

print("PROBLEM 6")
clock = time.time()
C = garch(mcd, 20)
print("took", round(time.time() - clock, 1), "sec")
check("MCD garch refit", mcd, C)
print("Eight more violations than never refitting, so the extra computer time did not buy a better backtest.")

print("PROBLEM 7")
for name, over in [("hist", overA), ("ewma", overB), ("garch", overC)]:
    n = [[0, 0], [0, 0]]
    for i in range(3999):
        n[over[i]][over[i + 1]] += 1
    lr = 0
    for i in (0, 1):
        for j in (0, 1):
            separate = n[i][j] / (n[i][0] + n[i][1])
            common = (n[0][j] + n[1][j]) / 3999
            lr = lr + 2 * n[i][j] * math.log(separate / common)
    print(name, n, round(lr, 3), round(chi2.sf(lr, 1), 4))
print("None rejected at 5% but hist is close. If you shuffle the days the total stays the same,")
print("so a test of the total can never tell you if the bad days came in a bunch.")
