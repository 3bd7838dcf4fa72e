;;; fc-lsp-consult.el --- Live search and previews for fc-lsp  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; fc-lsp.el loads this where Consult is installed.

;;; Code:

(require 'fc-lsp)

(declare-function consult--async-sink "ext:consult")
(declare-function consult--jump-preview "ext:consult")
(declare-function consult--read "ext:consult")
(declare-function consult--temporary-files "ext:consult")

(defconst fc-lsp-consult--typing-pause 0.2
  "Seconds without a key, after which the order is refined.")

(defconst fc-lsp-consult--indexing-pause 0.4
  "Seconds between searches while indexing goes on.")

(defun fc-lsp-consult--preview (place-of)
  "Return a Consult state function.  PLACE-OF gives a candidate's place."
  (let ((open (consult--temporary-files))
        (show (consult--jump-preview)))
    (lambda (action candidate)
      (pcase action
        ('preview
         (let ((place (and candidate (funcall place-of candidate))))
           (funcall show action (and place (fc-lsp--marker place open)))))
        ('exit (funcall open))))))

(defun fc-lsp-consult--read (table place-of &rest options)
  "Read from TABLE with OPTIONS, previewing the place that PLACE-OF gives."
  (apply #'consult--read table
         :category 'fc-lsp-hit :sort nil :state (fc-lsp-consult--preview place-of) options))

(defun fc-lsp-consult-choose (prompt rows input)
  "With PROMPT, read one of ROWS, starting from INPUT."
  (fc-lsp-consult--read
   rows (lambda (row) (cdr (assoc row rows)))
   :prompt prompt :initial input :require-match t :default "" :history t
   :group (fc-lsp--grouping rows)))

;;;; Searching as you type

(cl-defstruct (fc-lsp-consult--live (:constructor fc-lsp-consult--make-live) (:copier nil))
  "A search that follows the minibuffer.  ROWS are the hits for ANSWERED."
  job sink minibuffer rows answered waiting stop-improving)

;; The server has chosen the candidates, so the input must not filter them.
(add-to-list 'completion-styles-alist
             (list 'fc-lsp-live
                   (lambda (text _table _predicate point) (cons text point))
                   (lambda (_text table predicate _point) (all-completions "" table predicate))
                   "Take every candidate."))

(defun fc-lsp-consult--show (live query result note)
  "Make RESULT for QUERY the rows of LIVE, with the text NOTE beside them."
  (let ((job (fc-lsp-consult--live-job live))
        (sink (fc-lsp-consult--live-sink live)))
    (setf (fc-lsp--job-result job) result
          (fc-lsp-consult--live-answered live) query)
    (when result (setq fc-lsp--last job))
    (with-current-buffer (fc-lsp-consult--live-minibuffer live)
      (fc-lsp-consult--note note)
      (let ((rows (fc-lsp--rows job)))
        (unless (equal-including-properties rows (fc-lsp-consult--live-rows live))
          (setf (fc-lsp-consult--live-rows live) rows)
          (funcall sink 'flush)
          (when rows (funcall sink (mapcar #'car rows)))
          (funcall sink 'refresh)
          (when (eq (current-buffer) (window-buffer)) (fc-lsp--list-hits)))))))

(defvar-local fc-lsp-consult--note nil
  "The overlay that shows a notice above the prompt.")

(defun fc-lsp-consult--note (text)
  "Show TEXT above the prompt, or nothing if it is nil."
  (unless fc-lsp-consult--note
    (setq fc-lsp-consult--note (make-overlay (point-min) (point-min))))
  (overlay-put fc-lsp-consult--note 'priority -1)
  (overlay-put fc-lsp-consult--note 'before-string
               (and text (propertize (concat (fc-lsp--printable text) "\n") 'face 'shadow))))

(defun fc-lsp-consult--request (live params on-answer)
  "Search for the query of LIVE with PARAMS.
While its minibuffer is open, call ON-ANSWER with the query, the result
or nil, and what there is to say."
  (let* ((job (fc-lsp-consult--live-job live))
         (query (fc-lsp--job-query job))
         (connection (fc-lsp--job-connection job))
         (answer (lambda (result note)
                   (when (fc-lsp-consult--live-minibuffer live)
                     (funcall on-answer query result note)))))
    (cond
     ((string-empty-p query) (funcall answer nil nil))
     ((not (jsonrpc-running-p connection)) (funcall answer nil fc-lsp--stopped))
     (t (jsonrpc-async-request
         connection :fc/search `(,@(fc-lsp--query-params query) ,@params)
         :timeout nil
         :success-fn (lambda (result) (funcall answer result (fc-lsp--notices result)))
         :error-fn (lambda (failure)
                     (funcall answer nil (fc-lsp--error-text connection failure))))))))

(defun fc-lsp-consult--stop-improving (live)
  "Drop the later answer that LIVE is waiting for, if any."
  (when-let* ((stop (fc-lsp-consult--live-stop-improving live)))
    (setf (fc-lsp-consult--live-stop-improving live) nil)
    (funcall stop)))

(defun fc-lsp-consult--improve (live)
  "After a pause, ask for the new hits of LIVE, or else for their refined order."
  (let* ((job (fc-lsp-consult--live-job live))
         (connection (fc-lsp--job-connection job))
         (indexing (seq-some (lambda (notice) (equal (plist-get notice :code) "FC_INDEXING"))
                             (plist-get (fc-lsp--job-result job) :notices)))
         (token (symbol-name (gensym fc-lsp--quiet-token)))
         (wanted t)
         sent)
    (cl-flet ((wanted-p () (and wanted (not fc-lsp--moved))))
      (run-at-time
       (if indexing fc-lsp-consult--indexing-pause fc-lsp-consult--typing-pause) nil
       (lambda ()
         (when (setq sent (wanted-p))
           (fc-lsp-consult--request
            live `(:refine ,(if indexing :json-false t) :workDoneToken ,token)
            (lambda (query result note)
              (setq sent nil)
              (when (and result (wanted-p))
                (fc-lsp-consult--show live query result note)
                (when indexing (fc-lsp-consult--improve live)))))))))
    (setf (fc-lsp-consult--live-stop-improving live)
          (lambda ()
            (setq wanted nil)
            (when (and sent (jsonrpc-running-p connection))
              (jsonrpc-notify connection :window/workDoneProgress/cancel `(:token ,token)))))))

(defun fc-lsp-consult--ask (live)
  "Ask for the newest query of LIVE.  With one request out, no queue builds up."
  (fc-lsp-consult--stop-improving live)
  (unless (fc-lsp-consult--live-waiting live)
    (setf (fc-lsp-consult--live-waiting live) t)
    (fc-lsp-consult--request
     live '(:refine :json-false)
     (lambda (query result note)
       (setf (fc-lsp-consult--live-waiting live) nil)
       (fc-lsp-consult--show live query result note)
       (cond ((not (equal query (fc-lsp--job-query (fc-lsp-consult--live-job live))))
              (fc-lsp-consult--ask live))
             (result (fc-lsp-consult--improve live)))))))

(defun fc-lsp-consult--source (live sink)
  "Return Consult's asynchronous function for LIVE, which feeds SINK."
  (setf (fc-lsp-consult--live-sink live) sink)
  (lambda (action)
    (let ((job (fc-lsp-consult--live-job live)))
      (pcase action
        ('setup
         (setf (fc-lsp-consult--live-minibuffer live) (current-buffer))
         (setq-local completion-styles '(fc-lsp-live)
                     completion-category-defaults nil
                     completion-category-overrides nil)
         (fc-lsp--prepare-input)
         (fc-lsp--prepare-list (lambda () (fc-lsp-consult--live-rows live))))
        ('destroy
         (setf (fc-lsp-consult--live-minibuffer live) nil)
         (fc-lsp-consult--stop-improving live))
        ;; Moving through the default completion list puts a row in the minibuffer.
        ((and (pred stringp) (guard (not (assoc action (fc-lsp-consult--live-rows live)))))
         (setf (fc-lsp--job-query job) (string-trim action)
               (fc-lsp--job-title job) (string-trim action))
         (fc-lsp-consult--ask live))))
    (funcall sink action)))

(defun fc-lsp-consult-search (root initial)
  "Search the folder ROOT as the user types, starting from INITIAL."
  (let* ((job (fc-lsp--make-job :root root :query "" :connection (fc-lsp--connect root)))
         (live (fc-lsp-consult--make-live :job job))
         (place-of (lambda (text)
                     (let ((rows (fc-lsp-consult--live-rows live)))
                       (cdr (or (assoc text rows) (car rows))))))
         (suggestions (fc-lsp--suggestions))
         (outcome
          (catch 'fc-lsp--instead
            (let* ((fc-lsp--choosing (cons job (1+ (minibuffer-depth))))
                   (completions-format 'one-column)
                   (text (fc-lsp-consult--read
                          (fc-lsp-consult--source live (consult--async-sink)) place-of
                          :prompt "Search: " :initial initial :add-history suggestions
                          :history '(:input fc-lsp-history)
                          :group (lambda (row transform)
                                   (if transform row (fc-lsp--group (funcall place-of row))))
                          ;; From 2.0 on, Consult would split the input and delay the hits.
                          :async-wrap nil :allow-other-keys t)))
              (and (or fc-lsp--moved
                       (equal (fc-lsp-consult--live-answered live) (string-trim fc-lsp--input)))
                   (funcall place-of text))))))
    (cond ((fc-lsp--place-p outcome) (fc-lsp--jump outcome))
          (outcome (funcall outcome))
          ;; RET came before the hits for the last key, so the user has not seen them.
          (t (fc-lsp--search root fc-lsp--input nil)))))

(provide 'fc-lsp-consult)
;;; fc-lsp-consult.el ends here
