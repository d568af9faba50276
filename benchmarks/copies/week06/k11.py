import math
import arch
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from statsmodels.stats.diagnostic import acorr_ljungbox

df = pd.read_csv('Returns.csv', index_col='date', parse_dates=['date'])


def run_model(stock, dist, scale=100, **kwargs):
    y = df[stock] * scale
    am = arch.arch_model(y, mean='zero', dist=dist, rescale=False, **kwargs)
    return am.fit(disp='off')


def to_rows(stock, spec, res):
    numbers = dict(res.params)
    numbers['aic'] = res.aic
    numbers['bic'] = res.bic
    numbers['a+b'] = res.params['alpha[1]'] + res.params['beta[1]']
    out = []
    for item, number in numbers.items():
        out.append({'stock': stock, 'spec': spec, 'item': item, 'number': number})
    return out


def display_table(stocks, items):
    mask = results['stock'].isin(stocks) & results['item'].isin(items)
    table = results[mask].pivot(index=['stock', 'spec'], columns='item', values='number')
    return table.round(4)


def halflife(x):
    return round(math.log(0.5) / math.log(x))


fits = {}
rows = []
for stock in ['AAPL', 'JPM', 'MSFT']:
    for dist in ['normal', 't']:
        res = run_model(stock, dist)
        fits[stock, dist] = res
        rows.extend(to_rows(stock, dist, res))
results = pd.DataFrame(rows)
print(display_table(['JPM'], ['alpha[1]', 'beta[1]', 'a+b', 'nu', 'aic', 'bic']))

print('=== 1 ===')
print(display_table(['AAPL'], ['aic', 'bic']))
# Each criterion is more than 750 lower with the t, so I choose the t.

print('=== 2 ===')
print(display_table(['AAPL'], ['alpha[1]', 'beta[1]', 'a+b']))
# 0.067 + 0.929 = 0.996 for the t model. Volatility mean reverts, but extremely slowly.

print('=== 3 ===')
vol = fits['AAPL', 't'].conditional_volatility
yearly_max = vol.groupby(vol.index.year).max()
print(yearly_max.nlargest(3))
ax = sns.lineplot(x=vol.index, y=vol.values, linewidth=1)
ax.set_title('Conditional volatility of Apple')
plt.show()
# Late 2000 stands out most. You can also see the financial crisis and covid.

print('=== 4 ===')
sq = pd.DataFrame({'returns': df['JPM'], 'residuals': fits['JPM', 'normal'].std_resid}) ** 2
print(sq.apply(lambda col: acorr_ljungbox(col, lags=[20]).iloc[0]).round(3))
corrs = {}
for k in [1, 2, 5, 10, 20]:
    corrs[k] = sq.corrwith(sq.shift(k))
print(pd.DataFrame(corrs).round(3))
# Squared returns are highly autocorrelated and squared residuals are not. Clustering is gone, heavy tails remain.

print('=== 5 ===')
pers = display_table(['JPM', 'MSFT'], ['a+b'])
pers['days'] = pers['a+b'].map(halflife)
print(pers)
# JPM is the more persistent (0.993 vs 0.981), though with the t they are about equal.

print('=== 6 ===')
aparch = run_model('AAPL', 't', vol='APARCH', p=1, o=1, q=1)
results = pd.concat([results, pd.DataFrame(to_rows('AAPL', 'APARCH', aparch))])
print(display_table(['AAPL'], ['aic', 'bic', 'gamma[1]', 'delta']))
# APARCH wins (AIC by 108, BIC by 95). It lets bad news raise volatility more than good news.

print('=== 7 ===')
big = fits['AAPL', 't']
small = run_model('AAPL', 't', scale=1)
print('flags:', small.convergence_flag, big.convergence_flag)
print(pd.concat([small.params, big.params], axis=1, keys=['x1', 'x100']))
adjusted = big.loglikelihood + big.nobs * math.log(100)
print('likelihood difference:', round(adjusted - small.loglikelihood, 1))
# The unscaled model says it converged but its adjusted likelihood is worse, so it got stuck.
# Only omega ought to change, by a factor of 10000.
