import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import xlogy
from arch import arch_model
import matplotlib.pyplot as plt

################ 10.2 ################
D = pd.read_csv('Returns.csv', index_col='date', parse_dates=True, nrows=5000)
y = D.MCD.tail(5000)
print(y.shape)

################ 10.4 - 10.6 ################
def three_models(r):
    a = r.values
    M = np.full((5000, 3), np.nan)
    f = arch_model(a[:1000] * 100, mean='Zero').fit(disp='off')
    om, al, be = f.params
    e = np.mean(a[:30] ** 2)
    g = f.conditional_volatility[-1] ** 2
    for t in range(31, 5000):
        e += 0.06 * (a[t - 1] ** 2 - e)
        if t < 1000:
            continue
        g = om + al * 1e4 * a[t - 1] ** 2 + be * g
        M[t] = -np.sort(a[t - 1000:t])[9], stats.norm.isf(.01, scale=e ** .5), stats.norm.isf(.01, scale=g ** .5 / 100)
    return pd.DataFrame(M, r.index, ['HS', 'EWMA', 'GARCH'])

VaR = three_models(y)

################ 10.7 ################
plt.plot(y, ',k')
for c in VaR:
    plt.plot(-VaR[c], label=c)
plt.legend()
plt.savefig('wk10.png')

################ 10.8 ################
violations = (VaR.add(y, axis=0).dropna() < 0) * 1
violation_summary = pd.concat([violations.sum(), violations.mean(), violations.mean() * 100], axis=1,
                              keys=['Violations', 'Rate', 'Rate / expected rate'])
print(violation_summary)

################ 10.9 ################
def L(n0, n1, q):
    return xlogy(n0, 1 - q) + xlogy(n1, q)

def bernoulli_coverage_test(probability, violation_series):
    n1 = np.sum(violation_series)
    n0 = len(violation_series) - n1
    s = 2 * (L(n0, n1, n1 / (n0 + n1)) - L(n0, n1, probability))
    return {'Observed rate': n1 / (n0 + n1), 'Test statistic': s, 'p-value': stats.chi2.sf(s, 1)}

for c in violations:
    print(c, bernoulli_coverage_test(.01, violations[c]))

################ ex 7 ################
def independence_test(violation_series):
    text = ''.join(str(int(v)) for v in violation_series)
    n00, n01, n10, n11 = [text.count(k) for k in ('00', '01', '10', '11')]
    two = L(n00, n01, n01 / max(1, n00 + n01)) + L(n10, n11, n11 / max(1, n10 + n11))
    one = L(n00 + n10, n01 + n11, (n01 + n11) / (n00 + n01 + n10 + n11))
    return {'n00': n00, 'n01': n01, 'n10': n10, 'n11': n11,
            'Test statistic': 2 * (two - one), 'p-value': stats.chi2.sf(2 * (two - one), 1)}

for c in violations:
    print(c, independence_test(violations[c]))

# Answer 10.ex7: the total can be right even if all the violations happen in the same crisis,
# because the calm years make up for it.
